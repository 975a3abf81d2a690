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
  /// Replaces `found` with glimpses of the agents whose centres are in `region`.
  void find(const Capsule& region, std::vector<AgentSample>& found) const;
  void find_between(const Capsule& region, std::vector<AgentSample>& found) const;
  Rect bounds() const { return base->bounds().grown(longest_move_m); }

  double tick = 0;
  /// It says who exists. They move towards where `other` has them, if there is one.
  const Poses* base = nullptr;
  const Poses* other = nullptr;
  /// From `base` to `other`; negative if that is earlier.
  double seconds = 0;
  /// An agent that is further from itself than this in `other` was put there, and does not glide.
  double longest_move_m = 0;
  /// By index, the targets of `base` that have been removed since. It may be empty.
  std::span<const uint8_t> gone_targets;
};

/// The last second of a world. Nothing here changes the world.
class LagCompensation {
 public:
  /// Keeps the crowd as it stands, in place of what was kept at this tick.
  void remember(const World& world);

  void note_tick(const World& world);
  /// Agents have come, gone or been changed.
  void note_edit() {
    present_is_indexed_ = newest_is_present_ = false;
    drift_from_rows_.reset();
  }
  void note_death(uint32_t id);
  /// Its index may soon be another's.
  void note_target_gone(uint16_t index);

  /// The kept time that is nearest to `tick`, or else the present. Good until the next note.
  RewoundState at(const World& world, std::optional<double> tick);
  /// For an agent of a moment.
  bool has_died(uint32_t id);

 private:
  struct Frame {
    Poses poses;
    /// No agent went further between this frame and the next, or the present.
    double longest_move_m = 0;
    std::vector<uint32_t> died_since;
    bool deaths_sorted = true;
    std::vector<uint8_t> gone_targets;
  };

  const Poses& present(const World& world);

  std::deque<std::unique_ptr<Frame>> frames_;
  Poses present_;
  std::optional<double> drift_from_rows_;
  bool present_is_indexed_ = false;
  bool newest_is_present_ = false;
};

}  // namespace hordewire
