#pragma once

#include <vector>

#include "base/result.h"
#include "hordewire/v1/commands.pb.h"
#include "sim/commands/name_registry.h"

namespace hordewire {

/// Finds teams and damage in a scene that are valid and yet can do nothing. `registry` holds what
/// the scene has set up. Each warning's field is a path in the scene.
std::vector<Fault> review_sides(const v1::Scene& scene, const NameRegistry& registry);

}  // namespace hordewire
