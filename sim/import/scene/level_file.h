#pragma once

#include <filesystem>
#include <string>
#include <unordered_set>
#include <vector>

#include "hordewire/v1/commands.pb.h"
#include "sim/import/common/imported_level.h"

namespace hordewire {

inline constexpr std::string_view kLevelFormatsRead =
    "a level must be Moving AI .map, Tiled .tmx, .tmj or .json, a mesh in .obj, .gltf or .glb, or "
    "a Detour set in .bin or .navmesh";

/// The answer goes by the file's extension.
bool is_level_file(const std::filesystem::path& path);

/// `settings` must be valid. Every obstacle gets an id of its own that is not in `ids_in_use`. The
/// field of a fault or a warning is a place in a file.
Result<ImportedLevel> import_level(const std::filesystem::path& path, const v1::LevelFile& settings,
                                   std::unordered_set<std::string> ids_in_use = {});

}  // namespace hordewire
