#pragma once

#include "sim/import/common/imported_level.h"
#include "sim/import/navmesh/mesh.h"
#include "sim/level/floors.h"

namespace hordewire {

/// A navmesh that has heights, wherever it came from.
struct Walkable {
  std::vector<Triangle> triangles;
  /// Left out, it is a surface's default.
  std::optional<float> max_step;
  /// The real ground reaches this much further.
  double shrunk_by = 0;
  /// With none, walls and ledges are told apart by the faces alone.
  Floors::WallFinder top_of_wall;
};

/// Makes the level's surface, and the links that `settings.max_drop` asks for.
Result<ImportedLevel> import_walkable(Walkable walkable, const v1::LevelFile& settings);

}  // namespace hordewire
