#pragma once

#include <filesystem>

#include "hordewire/v1/commands.pb.h"
#include "sim/import/common/imported_level.h"

namespace hordewire {

/// Reads the tiles of a navmesh as Recast's demo, recast4j and DotRecast save them.
Result<ImportedLevel> import_detour_set(const std::filesystem::path& path,
                                        const v1::LevelFile& settings);

}  // namespace hordewire
