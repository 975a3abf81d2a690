#pragma once

// How agents carry out orders.

#include "sim/behaviors/path_follower.h"
#include "sim/state/agent_events.h"

namespace hordewire {

/// Counts down the orders and the changes of speed that end by themselves.
void run_timers(const Step& step);

/// Finds the agents that have got to where they were sent. Each looks at its neighbours' orders, so
/// this cannot be part of planning, which changes those.
void notice_arrivals(const Step& step, AgentEvents& events);

/// Whether an agent with this order has to be planned for in every step.
inline bool turns_on_the_spot(int32_t word) {
  return order::kThere.get(word) != 0 && order::kKind.get(word) >= Order::kInvestigate;
}

/// Plans for an agent that has an order.
void obey(const Agent& self, bool has_turn, PathFollower& follower, AgentEvents& events);

}  // namespace hordewire
