#pragma once

#include "sim/state/agent.h"

namespace hordewire {

/// Where two streams meet between walls, the outnumbered get heavier. The tip of each stream then
/// wades through the queue that seals its exit, and lanes form by themselves. Returns what to add
/// to the agent's log mass: the share of those round it that are bound elsewhere.
double counterflow_priority(const Agent& self);

}  // namespace hordewire
