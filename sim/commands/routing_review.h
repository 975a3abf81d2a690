#pragma once

#include <vector>

#include "base/result.h"
#include "sim/commands/name_registry.h"
#include "sim/world/world.h"

namespace hordewire {

/// Warnings about a level whose scale does not suit its bodies or the routing grid. It searches the
/// whole level, so `check` runs it and a server does not.
std::vector<Fault> review_routing(const World& world, const NameRegistry& registry);

}  // namespace hordewire
