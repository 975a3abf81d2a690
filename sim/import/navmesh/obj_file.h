#pragma once

#include <filesystem>

#include "sim/import/navmesh/mesh.h"

namespace hordewire {

/// Reads vertices and faces strictly, and passes over normals, materials, groups and the like.
Result<Mesh> read_obj_file(const std::filesystem::path& path, double meters_per_unit);

}  // namespace hordewire
