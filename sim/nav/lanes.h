#pragma once

#include <cstdint>
#include <map>

#include "sim/nav/weighted_dijkstra_pass.h"

namespace hordewire {

/// Finds where a resting crowd has swallowed the doorway that it came by, and so holds others back
/// from free ground that is nearer than where they wait. A lane leads from that doorway through
/// the crowd to that ground. Each of these works on one page, in the order in which they stand.
class LaneFinder {
 public:
  /// Where lanes have lately begun, and how many surveys ago.
  using Doorways = std::map<Cell, uint32_t>;

  /// Lanes end no nearer to a source than `nearest_end_m`.
  void start(double nearest_end_m, Doorways doorways);
  /// Seeds `pass` with the open ground at the crowd's rim, and confines it to the crowd.
  void seed(WeightedGrid& grid, size_t page, WeightedDijkstraPass& pass) const;
  /// Once that flood is done, counts the cells that drain through each.
  void load(WeightedGrid& grid, size_t page);
  /// Marks the lanes that start on the page, and returns the work that this took.
  int64_t open(WeightedGrid& grid, size_t page, const Level& level, const NavGrid& nav);

  /// How many occupied cells could be brought nearer to a source.
  uint32_t held_back() const { return held_back_; }
  const Doorways& doorways() const { return doorways_; }

  static void serialize(auto& self, auto& archive) {
    archive(self.nearest_end_, self.held_back_, self.doorways_);
  }

 private:
  bool had_a_lane(Cell cell) const;

  uint32_t nearest_end_ = 0;
  uint32_t held_back_ = 0;
  Doorways doorways_;
};

}  // namespace hordewire
