#pragma once

// Whether an agent can do without a route, and what it does if it can.

#include "sim/state/agent.h"

namespace hordewire {

inline bool minds_walls(const Agent& self) {
  return self.profile.routing.enabled && self.level.blocks_anything();
}

/// Whether a zone or a link may make a way round quicker. None is, within `near_m` of `goal`.
bool has_costs_on_the_way(const Agent& self, Vec2 goal, double near_m);
/// Whether the straight line to `target` is clear, and no other way is likely to be quicker.
bool can_walk_to(const Agent& self, const Target& target);
/// Whether it could start on `target` at once: by walking up to it or, if ranged, by taking aim.
bool has_clear_way(const Agent& self, const Target& target);
/// Sends the agent straight at its target, to a place in the band that no wall shuts off.
void go_direct(const Agent& self);

}  // namespace hordewire
