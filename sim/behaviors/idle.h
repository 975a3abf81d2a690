#pragma once

// What an agent does with nothing to chase: follow, search, patrol, wander or stand.

#include "sim/behaviors/path_follower.h"
#include "sim/state/agent_events.h"

namespace hordewire {

// How near a patrol's point counts as there: for a stop, for passing, and when others are on it.
inline constexpr double kStopWithinM = 0.05;
inline constexpr double kPassWithinM = 0.3;
inline constexpr double kCrowdedWithinM = 5;

/// A member passes a point sooner than its group does, by this share of its distance from the
/// centre.
inline constexpr double kGroupSlack = 0.15;

/// Sets the agent's state and, for a search or a patrol, its course.
void run_idle_behavior(const Agent& self, bool has_turn, PathFollower& follower,
                       AgentEvents& events);

/// Turns the agent towards a facing, as far as it can in one step.
void turn_to(const Agent& self, double turns);

/// The agent will resume its patrol at the nearest point.
inline void leave_patrol(const Agent& self) {
  if (self.crowd[kPatrol].allocated()) self.crowd[kPatrolPoint][self.index] = 0;
}

}  // namespace hordewire
