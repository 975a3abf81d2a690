#pragma once

#include <vector>

#include "sim/import/common/outlines.h"
#include "sim/import/navmesh/mesh.h"

namespace hordewire {

/// Vertices this near, seen from above, are one, and so are a vertex and an edge.
inline constexpr double kWeldM = 0.001;

/// Returns the edges of a flat mesh that have a face on one side only. One with two faces on that
/// side is listed twice. Faces may wind either way, and be given twice.
Result<std::vector<Border>> find_boundary(const Mesh& mesh);

}  // namespace hordewire
