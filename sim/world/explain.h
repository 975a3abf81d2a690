#pragma once

#include "sim/behaviors/explanation.h"
#include "sim/world/pipeline.h"

namespace hordewire {

/// Rehearses the next step on a copy of one agent and its neighbours, with the step's own code.
Explanation explain_agent(const WorldState& state, const Pipeline& pipeline, size_t agent);

}  // namespace hordewire
