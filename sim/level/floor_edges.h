#pragma once

#include "sim/level/spans.h"

namespace hordewire {

/// A stretch where ground ends. The ground is on its left.
struct FloorEdge {
  Vec2 outwards() const { return left_of(unit(from - to)); }
  Spot at(double share) const {
    return {from + (to - from) * share, from.z + (to.z - from.z) * share};
  }

  Spot from;
  Spot to;
  /// The surface goes on, and only this floor ends.
  bool is_a_cut = false;
};

/// A floor's walls are this near to its true edges. Each one spared makes every cast quicker.
inline constexpr double kWallErrorM = 0.04;

struct FloorEdges {
  std::vector<FloorEdge> of_surface;
  /// These are only right as seen from above.
  std::vector<std::vector<FloorEdge>> of_floor;
};

/// Looks just beyond each patch for ground to step onto. So it needs no shared vertices, and
/// T-junctions and the seams between a navmesh's tiles are no special case.
Result<FloorEdges> find_floor_edges(const FaceGrid& grid, const SpanGraph& graph, size_t floors,
                                    double max_step);

}  // namespace hordewire
