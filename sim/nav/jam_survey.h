#pragma once

#include <cstdint>
#include <vector>

#include "sim/nav/lanes.h"
#include "sim/nav/weighted_dijkstra_pass.h"

namespace hordewire {

/// What the crowd makes of one flow field.
struct CrowdFields {
  /// The quickest way to a source.
  WeightedFlowField detours;
  /// The way out through a crowd that plugs a door. Only the cells of lanes are reached.
  WeightedFlowField lanes;
  LaneFinder::Doorways doorways;
  /// The doorways that the last survey found plugged, in order.
  std::vector<Cell> draining;
  uint32_t held_back = 0;
  /// The version of the walls that they were made for, and the step since which it has been known.
  uint64_t walls_version = 0;
  uint64_t walls_known_at = 0;

  /// Whether a door has opened or shut since. Walls that move all the time do not count, or fields
  /// near them would never be used.
  bool is_outdated(const TieredFlowField& flow, uint64_t now) const {
    constexpr uint64_t kStillSteps = 8;
    return flow.walls_version() != walls_version && walls_known_at + kStillSteps <= now;
  }

  /// Whether a lane is draining a queue near `cell`.
  bool drains_near(Cell cell) const;

  static void serialize(auto& self, auto& archive) {
    archive(self.detours, self.lanes, self.doorways, self.draining, self.held_back,
            self.walls_version, self.walls_known_at);
  }
};

/// Makes `CrowdFields` for the pages round a jam, a budget at a time.
class JamSurvey {
 public:
  struct Job {
    /// The pages are in ascending order.
    std::vector<Cell> pages;
    /// Discs that a body's centre cannot enter although they are no walls.
    std::vector<WeightedGrid::Blocker> blockers;
    double nearest_lane_end_m = 0;
    LaneFinder::Doorways doorways;
  };

  void start(Job job);
  /// Works until `work` reaches `budget`. Returns whether it is time to `finish`.
  bool advance(const Level& level, const TieredFlowField& flow, const CellCosts& costs,
               int64_t& work, int64_t budget);
  void finish(CrowdFields& fields);

  static void serialize(auto& self, auto& archive) {
    archive(self.phase_, self.next_page_, self.grid_, self.pass_, self.lanes_);
  }

 private:
  enum class Phase : uint8_t {
    kCopy,
    kSeedLanes,
    kFloodLanes,
    kLoadLanes,
    kOpenLanes,
    kSeedDetours,
    kFloodDetours,
    kDone
  };

  void seed_detours(size_t page);

  Phase phase_ = Phase::kDone;
  uint32_t next_page_ = 0;
  WeightedGrid grid_;
  WeightedDijkstraPass pass_;
  LaneFinder lanes_;
};

}  // namespace hordewire
