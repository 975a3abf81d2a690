#pragma once

#include "sim/import/navmesh/walkable.h"

namespace hordewire {

/// Finds the ground in raw geometry with Recast. `settings` must have its defaults.
Result<Walkable> bake(std::span<const Triangle> geometry, const v1::Bake& settings);

}  // namespace hordewire
