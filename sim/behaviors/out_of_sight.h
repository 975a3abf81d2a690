#pragma once

#include <vector>

#include "sim/behaviors/behavior.h"

namespace hordewire {

/// The way that the agent's leaders last went.
inline const ColumnKey<Columns2<float>> kLeadDirection("lead");
/// How much of that the agent remembers, from 1 down to 0.
inline const ColumnKey<Column<float>> kLeadMemory("lead_memory");

extern const Behavior kOutOfSight;

/// An agent is lost by distance alone: no ray is cast, and a wall changes nothing.
inline bool is_lost(const Profile& profile, Vec2 to_target) {
  return profile.out_of_sight.enabled &&
         static_cast<float>(length(to_target)) > profile.out_of_sight.sight_distance;
}
inline bool is_lost(const Agent& self) {
  return self.target().active && is_lost(self.profile, self.target().position - self.position);
}

}  // namespace hordewire
