#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>

#include "sim/crowd/crowd.h"
#include "sim/crowd/key_sorter.h"

namespace hordewire {

struct Kernels;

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

/// The neighbour search: the crowd itself, sorted into rows. There is no table of cells, so empty
/// ground is free.
class Rows {
 public:
  /// Sorts `crowd`. `spare` lends the storage that it is copied through.
  void sort(Crowd& crowd, double row_height_m, std::span<Words* const> spare,
            const Kernels& kernels, Workers& workers);

  const Extent& extent() const { return extent_; }
  const RowGrid& grid() const { return grid_; }
  /// Ascending, and followed by INT32_MAX.
  const int32_t* keys() const { return keys_.data(); }

  /// The rows and columns that hold every agent that was in a box when sorted, and some outside.
  struct Window {
    int32_t first_row, last_row, left, right;
  };
  Window window(const Rect& box) const {
    return {std::max(grid_.row_at(to_units(box.min.y)), 0),
            std::min(grid_.row_at(to_units(box.max.y)), grid_.row_count - 1),
            std::clamp(grid_.column_at(to_units(box.min.x)), 0, grid_.stride),
            std::clamp(grid_.column_at(to_units(box.max.x)), -1, grid_.stride - 1)};
  }
  /// The indices of one row of a window, which are probably not far from `near`.
  std::pair<size_t, size_t> run(const Window& window, int32_t row, size_t near) const {
    const size_t first = find(row * grid_.stride + window.left, near);
    const int32_t beyond = row * grid_.stride + window.right + 1;
    constexpr size_t kShort = 16;
    if (keys_[first + kShort - 1] < beyond) return {first, find(beyond, first)};
    return {first, first + count_below<kShort>(beyond, first)};
  }

  /// Where each row of the last window was found. The next agent's rows are close by, so they are
  /// found sooner; the result is the same.
  using Hints = std::array<uint32_t, 64>;
  std::pair<size_t, size_t> run(const Window& window, int32_t row, Hints& hints) const {
    uint32_t& hint = hints[(row - window.first_row) % hints.size()];
    const auto found = run(window, row, hint);
    hint = static_cast<uint32_t>(found.first);
    return found;
  }

  /// Calls `visit(first, last)` for each row of the box's window that has agents.
  void for_each_run(const Rect& box, auto visit) const {
    const Window area = window(box);
    size_t near = 0;
    size_t before = 0;
    size_t done = 0;
    for (int32_t row = area.first_row; row <= area.last_row && done < size_; ++row) {
      const auto [first, last] = run(area, row, near);
      if (first != last) visit(first, last);
      done = last;
      // Rows that touch are about equally long, which spares most of the search for the next.
      near = std::min(first + (before == 0 ? 0 : first - before), size_);
      near -= std::min(near - first, kClose / 2);
      before = first;
      row = std::max(row, keys_[last] / grid_.stride - 1);
    }
  }
  void for_each_in(const Rect& box, auto visit) const {
    for_each_run(box, [&](size_t first, size_t last) {
      for (size_t i = first; i < last; ++i) visit(i);
    });
  }

 private:
  static constexpr size_t kClose = 32;
  static_assert(kClose <= Words::kBackPadding);

  /// The first index whose key is at least `key`. The halving has no branch to mispredict.
  size_t find(int32_t key, size_t near) const {
    size_t low = near;
    size_t count = kClose;
    if (keys_[near] >= key || keys_[near + kClose - 1] < key) {
      size_t high = near;
      for (size_t leap = kClose; keys_[high] < key; leap *= 8)
        high = std::min((low = high) + leap, size_);
      for (size_t leap = kClose; low > 0 && keys_[low] >= key; leap *= 8)
        low -= std::min(leap, high = low);
      count = high - low;
    }
    for (; count > kClose; count -= count / 2) {
      // What the next two halvings may look at, so that the three wait for memory together.
      for (size_t eighth = 1; eighth < 8; ++eighth)
        __builtin_prefetch(keys() + low + count * eighth / 8);
      low += count / 2 & (0 - static_cast<size_t>(keys_[low + count / 2] < key));
    }
    return low + count_below<kClose>(key, low);
  }
  /// A fixed count, which the compiler turns into a few vector comparisons.
  template <size_t kCount>
  size_t count_below(int32_t key, size_t from) const {
    int32_t below = 0;
    for (size_t i = 0; i < kCount; ++i) below += keys()[from + i] < key ? 1 : 0;
    return below;
  }
  void reorder(Crowd& crowd, std::span<Words* const> spare, Workers& workers) const;

  Extent extent_;
  RowGrid grid_;
  size_t size_ = 0;
  size_t capacity_ = 0;
  Column<int32_t> keys_;
  Column<uint32_t> order_;
  KeySorter sorter_;
};

}  // namespace hordewire
