#pragma once

// What happens when an agent at rest has a place or a doorway that another needs.

#include "sim/state/agent.h"

namespace hordewire {

/// An agent is held up for this long before anybody has to make way for it.
inline constexpr float kMakeWayAfterSeconds = 0.75F;

/// Whether any two profiles in use gather at different distances from a target.
bool has_several_bands(const Profiles& profiles);

/// Whether a chaser pushes past those of another band, because there is space for it beyond them:
/// as for melee behind archers, and archers behind melee.
bool shoulders_past_another_band(const Agent& self, bool did_so);

/// Whether an agent with no route, such as one too large for a door, stands aside for those who
/// have one. When it starts to, this sets its waypoint.
bool stands_aside(const Agent& self, bool did_so);

}  // namespace hordewire
