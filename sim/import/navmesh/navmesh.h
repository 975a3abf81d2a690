#pragma once

#include <filesystem>

#include "hordewire/v1/commands.pb.h"
#include "sim/import/common/imported_level.h"

namespace hordewire {

/// Reads one floor of walkable faces from a Wavefront file, and makes all other ground solid.
Result<ImportedLevel> import_navmesh(const std::filesystem::path& path,
                                     const v1::LevelFile& settings);

}  // namespace hordewire
