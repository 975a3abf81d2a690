#pragma once

#include <array>
#include <cstdint>
#include <unordered_map>
#include <vector>

#include "sim/level/page_map.h"

namespace hordewire {

/// Finds the rectangles that may hold a point. Each is kept in the finest of several grids in
/// which it spans at most 2 by 2 cells, so that size costs nothing.
class BoxIndex {
 public:
  void insert(uint32_t item, const Rect& box) {
    for_each_cell(box, [&](Grid& grid, uint64_t key) { grid[key].push_back(item); });
  }

  void erase(uint32_t item, const Rect& box) {
    for_each_cell(box, [&](Grid& grid, uint64_t key) {
      std::erase(grid[key], item);
      if (grid[key].empty()) grid.erase(key);
    });
  }

  bool any_at(Vec2 point, auto accept) const {
    for (size_t level = 0; level < grids_.size(); ++level) {
      if (grids_[level].empty()) continue;
      const auto found = grids_[level].find(key_of(cell_in(level, point)));
      if (found != grids_[level].end() && std::ranges::any_of(found->second, accept)) return true;
    }
    return false;
  }

 private:
  using Grid = std::unordered_map<uint64_t, std::vector<uint32_t>>;

  /// Cells are 4 m wide at level 0, and four times wider at each next.
  static Cell cell_in(size_t level, Vec2 point) {
    return cell_at(point).coarser(2 + 2 * static_cast<int>(level));
  }
  static uint64_t key_of(Cell at) {
    return uint64_t{static_cast<uint32_t>(at.x)} << 32 | static_cast<uint32_t>(at.y);
  }
  void for_each_cell(const Rect& box, auto visit) {
    for (size_t level = 0; level < grids_.size(); ++level) {
      const Cell first = cell_in(level, box.min);
      const Cell last = cell_in(level, box.max);
      if (last.x - first.x > 1 || last.y - first.y > 1) continue;
      for (int32_t y = first.y; y <= last.y; ++y) {
        for (int32_t x = first.x; x <= last.x; ++x) visit(grids_[level], key_of({x, y}));
      }
      return;
    }
  }

  std::array<Grid, 8> grids_;
};

}  // namespace hordewire
