#pragma once

// `strike`, and stuns. They count in whole ticks, so that events keep their spacing exactly.

#include <cmath>
#include <cstdint>

#include "sim/state/agent_events.h"
#include "sim/state/step.h"

namespace hordewire {

/// The low 32 bits of the tick, which is enough for comparing times that are days apart.
struct TickClock {
  uint32_t now = 0;
  uint32_t hz = 0;
  uint32_t after(float seconds) const {
    return now + static_cast<uint32_t>(std::lround(double{seconds} * hz));
  }
  bool has_come(uint32_t tick) const { return static_cast<int32_t>(now - tick) >= 0; }
};

/// Ends what is due, then lets those in reach start, in the order in which they have waited.
void run_strikes(const Step& step, TickClock clock, AgentEvents& events);

/// The target that it is winding up against, recovering from or queued for; or nobody.
inline uint16_t striking(const Crowd& crowd, size_t agent) {
  return crowd.action.allocated() ? action::kTarget.get(crowd.action[agent]) : Targets::kNone;
}

/// Leaves a stun as it is.
void cancel_strike(Crowd& crowd, size_t agent, AgentEvents& events);
/// For at least one tick, except that 0 seconds ends a stun.
void stun(Crowd& crowd, size_t agent, float seconds, TickClock clock, AgentEvents& events);

}  // namespace hordewire
