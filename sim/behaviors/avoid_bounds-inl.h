// `avoid_bounds`: turning the blend so that it runs along an obstacle instead of into it.

/// Slower than this, an agent has no heading of its own.
constexpr float kRestSpeed = 0.1F;
/// The sine of how far from the bounds it may head before it is turned back. One that was jostled
/// off its line would otherwise run out of range, and come round again in a loop.
constexpr float kStray = 0.25F;

/// The unit vector at an angle of up to a quarter turn.
HWY_INLINE Vec direction_at_radians(Float angle) {
  const Float square = angle * angle;
  const Float cosine = ((square * (-1.F / 720) + 1.F / 24) * square - 0.5F) * square + 1.F;
  const Float sine =
      (((square * (-1.F / 5040) + 1.F / 120) * square - 1.F / 6) * square + 1.F) * angle;
  return unit({cosine, sine});
}

HWY_INLINE void avoid_bounds(const Block& self, const Intent& intent, Blend& blend) {
  const Mask avoids = self.has_flag(self.profiles.avoid_bounds.enabled);
  if (!any(avoids)) return;
  const Vec to_bounds = only(avoids, load(self.step.crowd[kToBounds], self.at));
  const Float distance = length(to_bounds);
  const Mask near = (distance > 0.F) & (distance < intent.goal_distance);
  if (!any(near)) return;

  const Vec n = unit(to_bounds, distance);
  const Float speed = length(blend.velocity());
  const Vec wanted = unit(blend.velocity(), speed);
  const Vec velocity = load(self.step.crowd.velocity, self.at);
  const Vec heading = pick(length(velocity) > kRestSpeed, unit(velocity), wanted);
  const Float offset = self.profile[self.profiles.avoid_bounds.offset];
  const Float inward = dot(heading, n) + offset;
  const Vec turn = direction_at_radians(self.profile[self.profiles.avoid_radians] *
                                        (sat(inward) - sat(-kStray - inward)));
  // The candidate on the side away from the bounds faces further from them.
  const Float side = cross(n, heading);
  const Float away = pick(hn::Abs(side) > 1e-5F, side, self.tie_break().y);
  const Vec turned =
      heading * turn.x + left_of(heading) * (turn.y * hn::CopySign(splat(1.F), away));
  blend.replace("avoid_bounds",
                pick(near & (dot(wanted, n) + offset > 0.F), turned * speed, blend.velocity()));
}
