#pragma once

// An agent that cannot turn on the spot slows down before a bend in its way.

#include <span>

#include "sim/state/agent.h"

namespace hordewire {

/// Whether it takes so long to stop that it could overshoot a door.
inline bool needs_to_brake(const Agent& self) {
  constexpr float kHarmlessSkidM = 0.6F;
  const Profile::Movement& movement = self.profile.movement;
  const float speed_scale_offset =
      self.crowd.speed_scale_offset.allocated() ? self.crowd.speed_scale_offset[self.index] : 0;
  const float speed =
      movement.max_speed * (1 + movement.speed_variation) * (1 + speed_scale_offset);
  return speed * speed > 2 * kHarmlessSkidM * movement.acceleration;
}

/// Notes how far past its waypoint it can run straight on, before `onward` bends away. That is the
/// rest of its way, as far as it is known.
inline void brake_for_bend(const Agent& self, std::span<const Vec2> onward) {
  // The steps of a grid stray this far from the straight line that they stand for.
  constexpr double kStrayM = 0.6;
  constexpr double kStraySlope = 0.45;
  const Vec2 waypoint = get(self.crowd.waypoint, self.index);
  const Vec2 heading = unit(waypoint - self.position);
  double run_out = 0;
  for (const Vec2 point : onward) {
    const double along = dot(point - waypoint, heading);
    if (std::abs(cross(heading, point - waypoint)) > kStrayM + kStraySlope * along) break;
    run_out = along;
  }
  const double steps = 1 + std::max(run_out, 0.0) * passage::kRunOutScale;
  passage::kRunOut.set(self.crowd.passage[self.index],
                       std::min(steps, 1.0 * passage::kRunOut.most()));
}

}  // namespace hordewire
