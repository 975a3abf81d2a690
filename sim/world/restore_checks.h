#pragma once

// What a stored room must be like before a tick may use its values as indices.

#include "sim/world/world_state.h"

namespace hordewire {

/// Whether a point is within twice the world's size, which leaves room for eyes over its highest
/// floor.
bool is_in_the_world(Spot place);

/// Whether every target and patrol has only places that can be looked up in the level.
bool are_places_in_the_world(const WorldState& state);

/// Whether each column has those beside it that the tick reads without asking.
bool are_columns_paired(const Crowd& crowd);

/// Whether all that an agent names is there: its profile, targets, enemy, patrol and spawner.
/// Requires paired columns.
bool is_agent_whole(const WorldState& state, size_t agent);

}  // namespace hordewire
