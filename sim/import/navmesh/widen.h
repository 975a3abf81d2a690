#pragma once

#include "sim/import/navmesh/mesh.h"
#include "sim/level/floors.h"

namespace hordewire {

/// Returns level strips that make the floors reach `by` further. They stop short of other ground,
/// so that no wall is closed over, however thin it is.
std::vector<Triangle> rim_of(const Floors& floors, double by);

}  // namespace hordewire
