#pragma once

// What an agent does with nothing to chase: follow, search, patrol, wander or stand.

#include "sim/behaviors/path_follower.h"
#include "sim/state/agent_events.h"

namespace hordewire {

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
