#pragma once

#include <deque>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "sim/rewind/poses.h"
#include "sim/world/world.h"

namespace hordewire {

/// The crowd at some time, as a client that interpolates between two snapshots draws it.
struct RewoundState {
  /// Replaces `found` with partial samples of the agents whose centres are in `region`.
  void find(const Capsule& region, std::vector<AgentSample>& found) const;
  void find_between(const Capsule& region, std::vector<AgentSample>& found) const;
  Rect bounds() const { return base->bounds().grown(longest_move_m); }
  /// Whether an agent of this state is still in the world.
  bool is_alive_now(uint32_t id) const {
    return agents_removed == world.agents_removed() || world.has_agent(id);
  }

  const World& world;
  double tick = 0;
  /// `base` says who exists. Each of those moves towards where `other` has it, if there is an
  /// `other`.
  const Poses* base = nullptr;
  const Poses* other = nullptr;
  /// The time from `base` to `other`, which is negative if that is the earlier.
  double seconds = 0;
  /// An agent that is further than this from itself in `other` was teleported, and is not
  /// interpolated.
  double longest_move_m = 0;
  /// What `World::agents_removed` was at `base`.
  uint64_t agents_removed = 0;
  /// The number of the target at each index, at `base`. It is empty for the present.
  std::span<const uint32_t> target_numbers;
  /// How far from this state a client may have drawn an agent, on each axis.
  double drawn_error_m = 0;
};

/// Keeps the last second of one world, so that a shot can be judged against what the shooter saw.
/// Nothing here changes the world.
class LagCompensation {
 public:
  /// Keeps the crowd as it stands, in place of what was kept at this tick.
  void remember(const World& world);
  /// Returns the kept time that is nearest to `tick`, or else the present. The result is good until
  /// the world changes.
  RewoundState at(const World& world, std::optional<double> tick);

 private:
  struct Frame {
    Poses poses;
    /// These three are the world's own, at that time.
    uint64_t revision = 0;
    uint64_t agents_removed = 0;
    double odometer_m = 0;
    std::vector<uint32_t> target_numbers;
  };

  const Poses& present(const World& world);

  std::deque<std::unique_ptr<Frame>> frames_;
  Poses present_;
  std::optional<uint64_t> present_revision_;
};

}  // namespace hordewire
