#pragma once

#include <Recast.h>

#include <map>
#include <optional>
#include <vector>

#include "sim/level/page_map.h"

namespace hordewire {

/// The solid stretches in each upright column of a level that has been baked a tile at a time.
class Solids {
 public:
  /// `origin` is the lowest corner of the first tile, which has `tile_cells` on each side.
  Solids(Spot origin, double cell_m, double layer_m, int tile_cells)
      : origin_(origin), cell_m_(cell_m), layer_m_(layer_m), tile_cells_(tile_cells) {}

  /// The field reaches `border` cells past its tile.
  void add(Cell tile, const rcHeightfield& field, int border);
  /// Returns how high the solid rises that is in the way at `from`, a point in the air, or a little
  /// further along `way`.
  std::optional<double> top_ahead(Spot from, Vec2 way) const;

 private:
  struct Tile {
    /// The first stretch of each column, by rows, and then the number of stretches.
    std::vector<uint32_t> starts;
    /// The bottom and the top of each, in layers.
    std::vector<std::array<uint16_t, 2>> stretches;
  };

  std::optional<double> top_at(Spot point) const;

  Spot origin_;
  double cell_m_;
  double layer_m_;
  int tile_cells_;
  std::map<Cell, Tile> tiles_;
};

}  // namespace hordewire
