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
  if (!profile.out_of_sight.enabled) return false;
  // Only at the very limit does it take the root, to compare as `is_within_sight` does.
  constexpr double kRoundingShare = 1e-5;
  const double limit = profile.out_of_sight.sight_distance;
  const double excess = length_sq(to_target) - limit * limit;
  if (std::abs(excess) > kRoundingShare * limit * limit) return excess > 0;
  return static_cast<float>(length(to_target)) > profile.out_of_sight.sight_distance;
}
inline bool is_lost(const Agent& self) {
  return self.target().active && is_lost(self.profile, self.target().position - self.position);
}

}  // namespace hordewire
