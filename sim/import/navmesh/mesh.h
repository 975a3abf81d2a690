#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "base/result.h"
#include "base/vec2.h"

namespace hordewire {

/// The faces of a file that has y up, in metres. The file's x, z and y are x, y and z here.
struct Mesh {
  std::span<const uint32_t> face(size_t index) const {
    const uint32_t begin = index == 0 ? 0 : face_ends[index - 1];
    return std::span(corners).subspan(begin, face_ends[index] - begin);
  }
  void end_face() { face_ends.push_back(static_cast<uint32_t>(corners.size())); }
  /// Takes a point as the file has it, but in metres. The fault has no field.
  MaybeFault add_vertex(double x, double y, double z);
  /// Refuses a mesh that is too large, or would be with `more` vertices and corners.
  MaybeFault check_size(size_t more = 0) const;

  std::vector<Spot> vertices;
  /// The vertices of every face, one face after another.
  std::vector<uint32_t> corners;
  /// Where each face ends in `corners`.
  std::vector<uint32_t> face_ends;
};

using Triangle = std::array<Spot, 3>;

/// A vector across the triangle that is twice as long as its area. It points up from the front of
/// a floor as files wind them.
Spot normal_of(const Triangle& triangle);

/// Faces may be concave. The triangles keep their face's winding.
Result<std::vector<Triangle>> triangles_of(const Mesh& mesh);

}  // namespace hordewire
