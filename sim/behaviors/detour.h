#pragma once

#include "sim/behaviors/navigation.h"
#include "sim/state/agent.h"

namespace hordewire {

/// Whether a wall has lately changed so near that the agent's detour may be wrong.
inline bool walls_changed_near(const Agent& self, const FlowFieldCache& flow_fields) {
  constexpr double kNearM = 14;
  return flow_fields.walls_changed_lately({self.position, self.position, kNearM});
}

/// Gives a chaser that is on a way round a crowd its next waypoint, without asking again whether
/// that way is the quicker. Returns false if the way has ended.
bool go_on_round_crowd(const Agent& self, Navigation& navigation, FlowFieldKey key);

/// Decides whether an agent leaves its plain course, which it has just planned on the field `key`,
/// for a quicker way round a crowd or to make way for one. If so, it sets the course and the
/// waypoint. `before` is what it decided the last time.
void mind_the_crowd(const Agent& self, Navigation& navigation, FlowFieldKey key, Detour before);
/// Does the same for a chaser that was on a way round a crowd, and has planned no plain course. It
/// takes it that the way round is still the quicker. If no detour is left, the caller must plan.
void mind_the_crowd_from_detour(const Agent& self, Navigation& navigation, FlowFieldKey key);

}  // namespace hordewire
