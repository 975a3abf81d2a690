#pragma once

#include "sim/state/agent.h"

namespace hordewire {

// Whether an agent can strike something, or get to where it could. The thing is a disc, or with no
// radius, a point just outside an obstacle.

/// A difference in height counts only as far as it is steeper than a stair.
[[gnu::always_inline]] inline double striking_distance_sq(const Spot& from, const Spot& to) {
  constexpr double kStairSlope = 0.7;
  const double plan_sq = length_sq(to - from);
  if (from.z == to.z) return plan_sq;
  const double rise = std::max(std::abs(to.z - from.z) - kStairSlope * std::sqrt(plan_sq), 0.0);
  return plan_sq + rise * rise;
}

/// What a flyer passes does not hide it, so `view` is that of an agent that is struck.
[[gnu::always_inline]] inline bool can_hit(const Agent& self, const Spot& centre, double radius = 0,
                                           size_t view = 0) {
  const double reach = radius + self.profile.reach_from_centre();
  return striking_distance_sq(self.position, centre) <= reach * reach &&
         (self.level.clear_sight(self.position, centre, {}) ||
          (view != 0 && self.step.level.view(view).clear_sight(self.position, centre, {})));
}

/// Whether it can walk straight to its standoff from the thing, and will see it from there. One
/// that is ranged must see it already.
inline bool can_get_at(const Agent& self, Spot centre, double radius = 0) {
  constexpr double kThereWithinM = 0.1;
  if (!self.profile.routing.enabled || !self.level.blocks_anything()) return true;
  if (!self.profile.is_ranged() && !self.level.holds(centre)) return false;
  const double body = self.profile.body.radius;
  const Vec2 stand =
      centre + clamp_length(self.position - centre,
                            radius + body + self.profile.surround.standoff + kThereWithinM);
  return self.level.clear_sight(self.profile.is_ranged() ? self.position : self.ground_at(stand),
                                centre, {}) &&
         (length_sq(stand - self.position) < kThereWithinM * kThereWithinM ||
          self.level.walkable(self.position, stand, body));
}

}  // namespace hordewire
