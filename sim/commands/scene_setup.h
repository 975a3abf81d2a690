#pragma once

#include <vector>

#include "base/result.h"
#include "sim/commands/name_registry.h"
#include "sim/world/world.h"

namespace hordewire {

/// This builds the floors, if the scene has a surface.
Result<WorldSettings> settings_of(const v1::Scene& scene);

/// Fills a new world with the profiles, targets, obstacles and agents of a validated scene.
/// A fault's field is a path in the scene, as is each warning's.
MaybeFault set_up_scene(const v1::Scene& scene, World& world, NameRegistry& registry,
                        std::vector<Fault>& warnings);

}  // namespace hordewire
