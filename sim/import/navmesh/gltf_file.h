#pragma once

#include <filesystem>

#include "sim/import/navmesh/mesh.h"

namespace hordewire {

/// Reads the triangles of a .gltf or .glb file's scene, each where its nodes put it.
Result<Mesh> read_gltf_file(const std::filesystem::path& path, double meters_per_unit);

}  // namespace hordewire
