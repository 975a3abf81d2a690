#pragma once

#include "sim/import/common/imported_level.h"
#include "sim/import/tiled/wall_choice.h"

namespace hordewire {

/// Adds an obstacle to `level` for each chosen wall, where Tiled draws it, and counts the solid
/// tiles. Sets the extent, and walls a finite map round its edge.
MaybeFault place_walls(const TiledMap& map, const WallChoice& choice, double meters_per_tile,
                       ImportedLevel& level);

}  // namespace hordewire
