#pragma once

// What a stored crowd must be like before a tick may use its values as indices.

#include "sim/world/world_state.h"

namespace hordewire {

/// Whether each column has those beside it that the tick reads without asking.
bool are_columns_paired(const Crowd& crowd);

/// Whether all that an agent names is there: its profile, targets, enemy, patrol and spawner.
/// Requires paired columns.
bool is_agent_whole(const WorldState& state, size_t agent);

}  // namespace hordewire
