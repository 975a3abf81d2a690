#pragma once

// The vector passes with which `Rows` sorts a crowd.

#include <span>

#include "sim/crowd/rows.h"

namespace hordewire {

struct SortPasses {
  /// Widens `extent` to hold the range's positions.
  void (*measure)(const Crowd& crowd, Range range, Extent& extent);
  void (*make_keys)(const Crowd& crowd, const RowGrid& grid, Range range, int32_t* keys);
  /// Fills the range of each column of `to` from the one of `from`, at the indices in `order`.
  void (*reorder)(std::span<Words* const> from, std::span<Words* const> to,
                  std::span<const uint32_t> order, Range range);
};

SortPasses sort_passes(const InstructionSet& simd);

}  // namespace hordewire
