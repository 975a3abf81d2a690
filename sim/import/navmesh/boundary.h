#pragma once

#include <vector>

#include "sim/import/common/outlines.h"
#include "sim/import/navmesh/obj_file.h"

namespace hordewire {

/// Vertices this near, seen from above, are one, and so are a vertex and an edge.
inline constexpr double kWeldM = 0.001;
/// Faces that meet are joined across a drop of up to this: a stair, or a seam between two tiles of
/// a generated mesh.
inline constexpr double kMaxStepM = 0.5;

struct MeshBoundary {
  /// The edges with a face on one side only. One with two faces on that side is listed twice.
  std::vector<Border> borders;
  /// The edges between faces that are more than a step apart.
  std::vector<Border> ledges;
};

/// Faces may wind either way, and be given twice. Upright ones count for nothing.
Result<MeshBoundary> find_boundary(Mesh mesh);

}  // namespace hordewire
