#pragma once

#include <span>
#include <vector>

#include "base/result.h"
#include "sim/commands/name_registry.h"
#include "sim/world/world.h"

namespace hordewire {

/// Warnings about one profile, each with a field such as `strike.reach`. It may run at any tick.
std::vector<Fault> review_profile(const World& world, const NameRegistry& registry, size_t index);

/// Warnings about settings that are valid and yet cannot work. Requires a world that has not yet
/// ticked, in which the scene's spawn i added the agents up to index `spawn_ends[i]`.
std::vector<Fault> review_scene(const World& world, const NameRegistry& registry,
                                std::span<const size_t> spawn_ends);

}  // namespace hordewire
