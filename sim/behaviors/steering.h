#pragma once

#include "sim/behaviors/explanation.h"
#include "sim/state/step.h"

namespace hordewire {

/// The steering pass. It decides the desired velocity, heading, state and facing of each agent in
/// `range`, and adds the chasers' headings to `sums`, which is indexed by target.
void steer(const Step& step, Range range, HeadingSum* sums);
/// Adds what `steer` would blend for one agent to `explanation`. It changes no agent.
void explain_steering(const Step& step, size_t agent, Explanation& explanation);

}  // namespace hordewire
