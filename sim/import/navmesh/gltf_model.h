#pragma once

#include <tiny_gltf.h>

#include <filesystem>

#include "base/result.h"

namespace hordewire {

/// Loads a glTF file's geometry, and nothing else of it. No file outside its folder is read. The
/// model's indices and ranges are still unchecked.
MaybeFault load_gltf_model(const std::filesystem::path& path, tinygltf::Model& model);

}  // namespace hordewire
