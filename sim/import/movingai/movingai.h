#pragma once

#include <filesystem>

#include "hordewire/v1/commands.pb.h"
#include "sim/import/common/imported_level.h"

namespace hordewire {

/// Reads the grid format of the Moving AI benchmarks, and walls it round its edge.
Result<ImportedLevel> import_movingai(const std::filesystem::path& path,
                                      const v1::LevelFile& settings);

}  // namespace hordewire
