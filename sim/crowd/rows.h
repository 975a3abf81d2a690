#pragma once

#include <algorithm>
#include <cstdint>
#include <span>

#include "base/prefetch.h"
#include "sim/crowd/crowd.h"
#include "sim/crowd/key_index.h"
#include "sim/crowd/key_sorter.h"
#include "sim/simd/instruction_set.h"

namespace hordewire {

/// The extent of some positions, in units.
struct Extent {
  int32_t min_x = INT32_MAX;
  int32_t min_y = INT32_MAX;
  int32_t max_x = INT32_MIN;
  int32_t max_y = INT32_MIN;
};

/// Turns a position into a sort key: its row, then a thin column within the row. Rows and columns
/// are fixed to the world, and numbered from the crowd's corner to keep keys short.
struct RowGrid {
  /// Leaves 23 bits of a coordinate, which a float holds exactly.
  static constexpr int kRowShift = 8;

  RowGrid() = default;
  RowGrid(const Extent& extent, double row_height_m);

  int32_t row_at(int32_t y) const {
    const auto coarse = static_cast<float>((y + kMaxUnits) >> kRowShift);
    return static_cast<int32_t>(coarse * rows_per_step) - first_row;
  }
  int32_t column_at(int32_t x) const { return (x >> column_shift) - first_column; }

  float rows_per_step = 0;
  int32_t first_row = 0;
  int32_t row_count = 0;
  int column_shift = 0;
  int32_t first_column = 0;
  /// The keys of one row, with a margin so that a search never runs into the next.
  int32_t stride = 0;
  /// The columns that a row's height spans: how far to each side neighbours may be.
  int32_t reach = 0;
};

/// The broad phase, which is a sort and sweep: the crowd itself, sorted into rows. There is no
/// table of cells, so empty ground is free.
class Rows {
 public:
  /// Sorts `crowd`. `spare` lends two or more columns, for the new order and to copy through.
  void sort(Crowd& crowd, double row_height_m, std::span<Words* const> spare,
            const InstructionSet& simd, Workers& workers);

  const Extent& extent() const { return extent_; }
  const RowGrid& grid() const { return grid_; }
  /// The keys are in ascending order, and followed by INT32_MAX.
  const int32_t* keys() const { return keys_.data(); }
  const Words& key_column() const { return keys_; }

  /// The rows and columns that hold every agent that was in a box when sorted, and some outside.
  /// A box may be anywhere, even round an agent, since an obstacle can throw one after the sort. An
  /// empty span ends just before it begins.
  struct Region {
    int32_t first_row, last_row, left, right;
  };
  Region region(const Rect& box) const {
    return {std::clamp(grid_.row_at(to_units(box.min.y)), 0, grid_.row_count),
            std::clamp(grid_.row_at(to_units(box.max.y)), -1, grid_.row_count - 1),
            std::clamp(grid_.column_at(to_units(box.min.x)), 0, grid_.stride),
            std::clamp(grid_.column_at(to_units(box.max.x)), -1, grid_.stride - 1)};
  }
  /// The indices of one row of a window.
  std::pair<size_t, size_t> run(const Region& region, int32_t row) const {
    const int32_t start = row * grid_.stride;
    return {index_.find(start + region.left), index_.find(start + region.right + 1)};
  }

  /// Starts to fetch a small box's part of some columns, so that its rows wait for memory together.
  void prefetch(const Rect& box, std::initializer_list<const Words*> columns) const {
    constexpr int32_t kMostRows = 12;
    const Region area = region(box);
    for (int32_t row = area.first_row; row <= std::min(area.last_row, area.first_row + kMostRows);
         ++row) {
      prefetch_run(area, row, columns);
    }
  }
  /// Does that for one row of a window.
  void prefetch_run(const Region& area, int32_t row,
                    std::initializer_list<const Words*> columns) const {
    const size_t first = index_.guess(row * grid_.stride + area.left);
    prefetch_lines<3>(keys() + first);
    for (const Words* column : columns)
      prefetch_lines<2>(column->words() + first + Words::kInLine / 2);
  }

  /// Calls `visit(first, last)` for each row of the box's window that has agents.
  void for_each_run(const Rect& box, auto visit) const {
    const Region area = region(box);
    size_t done = 0;
    for (int32_t row = area.first_row; row <= area.last_row && done < size_; ++row) {
      const auto [first, last] = run(area, row);
      if (first != last) visit(first, last);
      done = last;
      if (keys_[last] >= (row + 2) * grid_.stride) row = keys_[last] / grid_.stride - 1;
    }
  }
  void for_each_in(const Rect& box, auto visit) const {
    for_each_run(box, [&](size_t first, size_t last) {
      for (size_t i = first; i < last; ++i) visit(i);
    });
  }

 private:
  void reorder(Crowd& crowd, std::span<const uint32_t> order, std::span<Words* const> spare,
               const InstructionSet& simd, Workers& workers) const;

  Extent extent_;
  RowGrid grid_;
  size_t size_ = 0;
  size_t capacity_ = 0;
  Column<int32_t> keys_;
  KeySorter sorter_;
  KeyIndex index_;
};

}  // namespace hordewire
