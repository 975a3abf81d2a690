#pragma once

#include <filesystem>

#include "base/result.h"
#include "sim/import/tiled/map.h"

namespace hordewire {

/// Reads an orthogonal map with its tilesets and templates, each once and in either format.
Result<TiledMap> read_tiled_map(const std::filesystem::path& path);

}  // namespace hordewire
