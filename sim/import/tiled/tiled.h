#pragma once

#include <filesystem>

#include "hordewire/v1/commands.pb.h"
#include "sim/import/common/imported_level.h"

namespace hordewire {

/// Reads a map of the Tiled editor, chooses its walls and places them.
Result<ImportedLevel> import_tiled(const std::filesystem::path& path,
                                   const v1::LevelFile& settings);

}  // namespace hordewire
