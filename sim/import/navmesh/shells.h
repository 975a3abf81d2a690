#pragma once

#include "sim/import/navmesh/mesh.h"

namespace hordewire {

/// Says of each triangle whether it is part of a shell that somebody could stand in, but
/// that is open nowhere above its base.
std::vector<bool> find_closed_shells(std::span<const Triangle> geometry);

}  // namespace hordewire
