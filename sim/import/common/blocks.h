#pragma once

#include <vector>

#include "base/result.h"
#include "sim/import/common/outlines.h"

namespace hordewire {

/// Merges rectangles that abut or overlap, so that there is no seam to snag on. It pays for rows of
/// tiles and not for the ground between them.
class Blocks {
 public:
  /// Adding from left to right saves memory.
  void add(const Rect& block);
  /// The wall round a map of `size` tiles, one tile thick.
  void add_ring_round(Vec2 size);
  /// Whether so much has been added, since it was made, that `take_outlines` will fail.
  bool overflowed() const;
  /// This leaves the blocks empty.
  Result<std::vector<Outline>> take_outlines();

 private:
  std::vector<Border> level_borders();

  std::vector<Rect> runs_;
  size_t runs_added_ = 0;
  size_t steps_ = 0;
};

}  // namespace hordewire
