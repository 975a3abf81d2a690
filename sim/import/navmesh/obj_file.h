#pragma once

#include <cstdint>
#include <filesystem>
#include <vector>

#include "base/result.h"
#include "base/vec2.h"

namespace hordewire {

/// The faces of a Wavefront file with y up, in metres.
struct Mesh {
  struct Vertex {
    /// The file's x and z.
    Vec2 at;
    double height = 0;
  };
  std::vector<Vertex> vertices;
  /// The vertices of every face, one face after another.
  std::vector<uint32_t> corners;
  /// Where each face ends in `corners`.
  std::vector<uint32_t> face_ends;
};

/// Reads vertices and faces strictly, and passes over normals, materials, groups and the like.
Result<Mesh> read_obj_file(const std::filesystem::path& path, double meters_per_unit);

}  // namespace hordewire
