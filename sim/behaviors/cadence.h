#pragma once

#include "sim/behaviors/plan_turns.h"
#include "sim/state/agent.h"

namespace hordewire {

/// An agent that has made no progress for this long is held up.
inline constexpr float kStalledSeconds = 0.5F;
/// With steps longer than this, agents cannot afford to skip any of their turns.
inline constexpr float kSlowStepSeconds = 0.04F;

/// Returns how an agent that has just planned should take its next turns.
Cadence cadence_of(const Agent& self, const PlanTurns& turns);

}  // namespace hordewire
