#pragma once

#include <bit>
#include <cstdint>

#include "base/workers.h"
#include "sim/crowd/crowd.h"
#include "sim/crowd/rows.h"
#include "sim/crowd/scratch.h"
#include "sim/level/level.h"
#include "sim/state/effects.h"
#include "sim/state/fronts.h"
#include "sim/state/orders.h"
#include "sim/state/patrols.h"
#include "sim/state/profiles.h"
#include "sim/state/removals.h"
#include "sim/state/target_table.h"
#include "sim/state/targets.h"

namespace hordewire {

// After this long without progress an agent settles: it then only steps into open space, so a
// pressed crowd stops dead. Any sooner, and a horde sets as a tail behind its target.
inline constexpr float kSettleDelaySeconds = 1.5F;
inline constexpr float kSettleRampSeconds = 0.6F;
/// In `Crowd::milestone`, this stands for the distance that is left on a way with no end in sight.
inline constexpr float kEndlessM = -8;
/// How much further than the near band a holder may stray before it loses its slot.
inline constexpr float kLeaveBandM = 1;
inline constexpr float kMaxPushSpeed = 6;
inline constexpr float kMaxKnockbackSpeed = 100;

/// What every phase of one step works on.
struct Step {
  Crowd& crowd;
  Scratch& scratch;
  const Rows& rows;
  const Profiles& profiles;
  const Targets& targets;
  const TargetTable& target_table;
  const Level& level;
  const Patrols& patrols;
  const Fronts& fronts;
  Workers& workers;
  const InstructionSet& simd;
  Removals& removals;
  float dt;
  /// Steps so far, for staggering work over agents.
  uint64_t number;
  uint32_t seed;
  /// `explain` is trying this step on a copy of a few agents, so no search should wait for its
  /// turn.
  bool is_rehearsal = false;

  /// No agent moves further than this in the step. It is known once the movement pass has run.
  float longest_stride() const {
    return std::max(profiles.top_speed() * dt, scratch.longest_move_m) + kMaxPushSpeed * dt;
  }
  /// Has the agent end this step at `to`, in place of where the movement pass put it.
  void redirect(size_t agent, Vec2 to) const {
    set(scratch.next_position, agent, to);
    const Vec2 shift = get(scratch.next_position, agent) - get(crowd.position, agent);
    set(scratch.next_moved, agent, shift * (1 / dt));
  }
  /// Redirects an agent that has run into a wall or a target. Once its target has long been still,
  /// one at rest stays put if it would hardly move. Rounding would otherwise keep it shivering.
  void deflect(size_t agent, Vec2 to) const {
    const Vec2 position = get(crowd.position, agent);
    const float slip_speed = targets.slip_speed(crowd.target_of(agent));
    const bool sticks = slip_speed > 0 && length(to - position) < slip_speed * dt &&
                        (get(crowd.velocity, agent) == Vec2{} ||
                         crowd.stalled[agent] > kSettleDelaySeconds + kSettleRampSeconds);
    redirect(agent, sticks ? position : to);
  }
  /// Returns true for each agent once in `period` steps.
  bool is_turn_of(size_t agent, uint64_t period) const {
    // The low bits are enough for a power of two, and those fit a vector's lanes.
    if (__builtin_constant_p(period) && std::has_single_bit(period))
      return ((crowd.id[agent] + static_cast<uint32_t>(number)) &
              static_cast<uint32_t>(period - 1)) == 0;
    return (crowd.id[agent] + number) % period == 0;
  }
  /// Rises by one with each step, and is the same all along a strip of ground. Work that is
  /// staggered by it finds the walls and the neighbours that it reads already in the cache. An
  /// agent that crosses into another strip may miss a turn, so it suits only short periods.
  uint32_t beat_of(size_t agent) const {
    return static_cast<uint32_t>(crowd.position.y[agent]) / (8 * kUnitsPerMeter) +
           static_cast<uint32_t>(number);
  }

  const Profile& profile_of(size_t agent) const { return profiles[crowd.profile_of(agent)]; }
};

}  // namespace hordewire
