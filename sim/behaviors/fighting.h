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

/// Returns what an agent that is at an obstacle was doing when it came to it.
inline int32_t quarry_behind_obstacle(const Agent& self) {
  return self.target_index() == Targets::kNone && !self.has_order() ? quarry::kMarch
                                                                    : quarry::kNone;
}

}  // namespace hordewire
