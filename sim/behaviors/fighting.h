#pragma once

#include "sim/behaviors/behavior.h"
#include "sim/state/step.h"

namespace hordewire {

// `targeting`: which enemy agent each agent fights, and whether it marches to find one.

/// About how far off the nearest enemy's body was when the agent last looked.
inline const ColumnKey<Column<float>> kEnemyDistance("enemy_distance");

extern const Behavior kFighting;

/// Whether any agent could get a quarry, or may still have one. If not, nothing else here is
/// needed.
bool may_fight(const Step& step);
/// Has the agents that are due keep, pick or give up an enemy. Those that are far from any look
/// seldom, unless `all_look`.
void choose_enemies(const Step& step, bool all_look, AgentEvents& events);
/// Brings up to date where each agent's enemy is, and how it moves.
void track_enemies(const Step& step);

/// Whether routes, and not straight lines, decide between the agent's enemy agents and its targets.
/// Both are then sources of the one field that it follows.
inline bool weighs_by_route(const Agent& self) {
  return self.step.profiles.has_enemies(self.crowd.profile_of(self.index)) &&
         self.profile.routing.enabled && self.level.blocks_anything() && self.profile.pursues() &&
         !self.profile.perceives() && self.assigned_target() == Targets::kNone &&
         self.step.targets.any_is_of(self.profile.targeting.hostile_to);
}

}  // namespace hordewire
