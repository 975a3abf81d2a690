#pragma once

#include <filesystem>

#include "hordewire/v1/commands.pb.h"
#include "sim/import/common/imported_level.h"

namespace hordewire {

// These read a navmesh or, with `settings.bake`, raw geometry. One that lies flat at height 0
// becomes obstacles round its faces, so that its room pays for no heights. Any other is a surface.

Result<ImportedLevel> import_obj(const std::filesystem::path& path, const v1::LevelFile& settings);
Result<ImportedLevel> import_gltf(const std::filesystem::path& path, const v1::LevelFile& settings);

}  // namespace hordewire
