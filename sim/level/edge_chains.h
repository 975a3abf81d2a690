#pragma once

#include "sim/level/floor_edges.h"

namespace hordewire {

/// Joins edges end to end, and straightens them wherever that moves no point by more than
/// `aside_m`, or up or down by more than `up_m`.
std::vector<FloorEdge> straightened(std::vector<FloorEdge> edges, double aside_m, double up_m);

/// Returns few edges that are within `kWallErrorM` of these, as seen from above.
std::vector<FloorEdge> as_walls(std::vector<FloorEdge> edges);

}  // namespace hordewire
