#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "sim/behaviors/behavior.h"

namespace hordewire {

extern const Behavior kSurround;

/// How many of the agents nearest each target compete for slots, and how many more may keep one.
struct LevelOfDetail {
  uint32_t full_agents = 0;
  uint32_t reduced_agents = 0;
};

/// The rings of slots in one band.
struct SlotLayout {
  struct Key {
    float inner_edge = 0;
    float width = 0;
    float pitch = 0;
    auto operator<=>(const Key&) const = default;
  };
  struct Slot {
    Vec2 direction;
    double depth = 0;
    int ring = 0;
    /// What its holder has in `Crowd::slot`.
    int32_t word = 0;
    /// A stand-in lies between two slots, and opens near walls while nobody holds either, so that a
    /// narrow aisle still has a place in the first ring. These are the two, and the stand-in
    /// halfway between them, which is preferred.
    std::array<int, 3> replaces{-1, -1, -1};
  };

  explicit SlotLayout(Key key);
  /// The slot that has `word`, or -1.
  int find(int32_t word) const;

  /// The first ring's stand-ins, then ring after ring.
  std::vector<Slot> slots;
  int stand_ins = 0;
  /// The first slot of each ring that is no stand-in, and then the number of slots.
  std::vector<int> ring_starts;
  std::vector<std::pair<int32_t, int>> by_word;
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

 private:
  void find_bands(const Profiles& profiles);
  void solve_for(const Step& step, uint16_t target, uint64_t turn) const;

  LevelOfDetail detail_;
  std::vector<Band> bands_;
  std::vector<int> band_of_profile_;
  std::map<SlotLayout::Key, SlotLayout> layouts_;
};

}  // namespace hordewire
