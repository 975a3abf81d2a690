#pragma once

// An agent whose band is well clear of its target needs to see the target, and not to reach it.

#include <optional>

#include "sim/state/agent.h"

namespace hordewire {

/// Whether a body at `spot` sees `target`, and still would if it were jostled a little aside.
bool has_clear_shot(const Level& level, Spot spot, const Target& target);

/// Whether a body at `spot` sees `target` over something that it cannot cross, such as a river. An
/// agent that does keeps to such spots, and so stays on its own bank.
bool shoots_across(const Level& level, Spot spot, const Target& target);

/// Whether it sees `target` from no further off than its band.
bool has_shot_from_here(const Agent& self, const Target& target);

/// Whether it can walk straight to a place in the band that has a clear shot: its own, or the
/// nearest.
bool can_take_aim(const Agent& self, const Target& target);

/// A place in the band, to one side, that has a clear shot and that it can walk straight to.
std::optional<Vec2> find_firing_spot(const Agent& self, const Target& target);

}  // namespace hordewire
