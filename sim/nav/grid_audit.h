#pragma once

#include <cstddef>
#include <optional>

#include "sim/level/level.h"

namespace hordewire {

/// How well the routing grid of one body size stands for a level. Areas are in cells of 1 m².
struct GridAudit {
  /// The largest piece of ground within which there are routes.
  size_t largest_island = 0;
  /// Ground that the body could walk out of, by a passage that the grid has missed.
  size_t missed = 0;
  /// The missed passage of the largest piece of that ground.
  Vec2 missed_passage;
};

/// Builds the whole grid and searches far more finely from each piece that it leaves cut off. That
/// can take seconds, so it is for tools and not for rooms. A level over 2,048 m square gives
/// nothing.
std::optional<GridAudit> audit_grid(const Level& level, double radius);

/// Returns `GridAudit::largest_island`, without the fine search.
std::optional<size_t> largest_island(const Level& level, double radius);

}  // namespace hordewire
