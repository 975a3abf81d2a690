#pragma once

// `strike`, and stuns. They count in whole ticks, so that events keep their spacing exactly.

#include <cmath>
#include <cstdint>

#include "sim/behaviors/behavior.h"

namespace hordewire {

/// The low 32 bits of the ticks in which the agent's action and its cooldown end.
inline const ColumnKey<Column<uint32_t>> kActionEnds("action_ends");
inline const ColumnKey<Column<uint32_t>> kCooldownEnds("cooldown_ends");

extern const Behavior kStrike;

/// The low 32 bits of the tick, which is enough for comparing times that are days apart.
struct TickClock {
  uint32_t now = 0;
  uint32_t hz = 0;
  uint32_t after(float seconds) const {
    return now + static_cast<uint32_t>(std::lround(double{seconds} * hz));
  }
  bool has_come(uint32_t tick) const { return static_cast<int32_t>(now - tick) >= 0; }
};

/// A strike that has landed on an obstacle which has health.
struct Blow {
  uint32_t obstacle = 0;
  float damage = 0;
};

/// Ends what is due, then lets those in reach start, in the order in which they have waited.
/// Agents that are killed go to `Step::removals`.
void run_strikes(const Step& step, TickClock clock, AgentEvents& events, std::vector<Blow>& blows);

/// The target that it is winding up against, recovering from or queued for; or `action::kAtEnemy`,
/// `action::kAtBarricade` or nobody.
inline uint16_t striking(const Crowd& crowd, size_t agent) {
  return crowd.action.allocated() ? action::kTarget.get(crowd.action[agent]) : Targets::kNone;
}

/// Whether it is in the middle of a strike on the quarry that it has, and so must keep that.
inline bool is_striking_quarry(const Crowd& crowd, size_t agent) {
  const uint16_t target = striking(crowd, agent);
  if (target < action::kAtEnemy || crowd.action_of(agent) == Action::kNone) return false;
  if (target == action::kAtBarricade) return crowd.quarry[agent] == quarry::kBarricade;
  const std::optional<size_t> enemy = crowd.enemy_of(agent);
  return enemy && crowd.id[*enemy] == crowd[kVictim][agent];
}
/// Has an agent let go of its quarry, and of any strike on that. It must then plan again.
void drop_quarry(Crowd& crowd, size_t agent, AgentEvents& events);
/// Ends a strike, or a wait for one. A stun stays as it is.
void cancel_strike(Crowd& crowd, size_t agent, AgentEvents& events);
/// A stun lasts for at least one tick, except that 0 seconds ends one.
void stun(Crowd& crowd, size_t agent, float seconds, TickClock clock, AgentEvents& events);

}  // namespace hordewire
