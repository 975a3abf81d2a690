#pragma once

// Lone walks between the published start and goal pairs of a Moving AI map.

#include <array>
#include <string>
#include <vector>

namespace hordewire {

inline constexpr std::array<const char*, 3> kMovingAiMaps{"room-64-64-8", "maze-128-128-2",
                                                          "warehouse-10-20-10-2-1"};

struct Walks {
  size_t count = 0;
  size_t arrived = 0;
  /// The length walked, with what was left to the goal, over the published optimum.
  double mean_ratio = 0;
  double worst_ratio = 0;
};

/// Walks every `stride`th pair that is 5 m or more apart. None where the public data is absent.
Walks walk_published_pairs(const std::string& map, size_t stride);

}  // namespace hordewire
