#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "sim/behaviors/behavior.h"
#include "sim/behaviors/slot_layout.h"

namespace hordewire {

extern const Behavior kSurround;

/// How many of the agents nearest each target compete for slots, and how many more may keep one.
struct LevelOfDetail {
  uint32_t full_agents = 0;
  uint32_t reduced_agents = 0;
};

/// The adaptive half of `surround`: slides the agents near a target into open slots. Who holds
/// what is kept only in the agents, so nothing here can go stale when they die or change target.
class SlotSolver {
 public:
  explicit SlotSolver(LevelOfDetail detail) : detail_(detail) {}
  void solve(const Step& step);

  /// The profiles that share one set of slots round a target.
  struct Band {
    float standoff = 0;
    float width = 0;
    float trail = 0;
    float widest_radius = 0;
    bool large = false;
    float near_band = 0;
    uint16_t view = 0;
    SlotLayout::Key layout_round(const Target& target) const;
  };

  struct Contender {
    uint32_t agent = 0;
    int band = 0;
    /// The agent's offset from the target.
    Vec2 offset;
    bool full_tier = true;
  };
  /// Each worker keeps one, since a pile would fault fresh memory in for every contest.
  struct Workspace {
    std::vector<Contender> near;
    std::vector<std::pair<double, size_t>> ranks;
  };

 private:
  void find_bands(const Profiles& profiles);
  void solve_for(const Step& step, uint16_t target, uint64_t turn, Workspace& space) const;

  LevelOfDetail detail_;
  std::vector<Band> bands_;
  std::vector<int> band_of_profile_;
  std::map<SlotLayout::Key, SlotLayout> layouts_;
  std::vector<Workspace> workspaces_;
};

}  // namespace hordewire
