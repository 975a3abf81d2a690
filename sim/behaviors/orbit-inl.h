// `orbit`: circling the target at a distance.

/// This far off the circle, an agent heads back to it at 45°.
constexpr float kOrbitSlackM = 1;
/// Over this distance outside the circle, orbiting takes over from approaching.
constexpr float kOrbitHandoverM = 4;

struct Orbit {
  Vec velocity;
  /// How much of the approach it replaces.
  Float share;
};

HWY_INLINE Orbit orbit(const Block& self, Vec to_target, Mask orbits) {
  const Float range = length(to_target);
  const Vec inward = unit(to_target, range);
  const Crowd& crowd = self.step.crowd;
  const Float fitted =
      to_float(get<slot::kDepth>(load(crowd.slot, self.at))) * (1.F / slot::kDepthScale);
  const Float outside = range - self.profile[self.profiles.orbit.radius] * fitted;
  const auto turns = [&](Profile::OrbitDirection way) HWY_ATTR {
    return hn::Eq(self.profile[self.profiles.orbit.direction], splat(static_cast<float>(way)));
  };
  const Float by_id = 1.F - to_float(get<Bits{0, 1}>(load(crowd.id, self.at))) * 2.F;
  const Float chosen = pick(turns(Profile::OrbitDirection::kClockwise), splat(-1.F), splat(1.F));
  const Float wanted = pick(turns(Profile::OrbitDirection::kEither), by_id, chosen);
  const Float side = pick(has<traits::kSlotBlocked>(self.traits, true), -wanted, wanted);
  const Vec way = unit(inward * (outside * (1 / kOrbitSlackM)) - left_of(inward) * side);
  const Float weight = only(orbits, self.profile[self.profiles.orbit.weight]);
  return {way * (weight * self.max_speed),
          only(orbits, sat(2.F - outside * (2 / kOrbitHandoverM)))};
}

/// Fades the approach out as orbiters near their circle, and returns the velocity that replaces it.
HWY_INLINE Vec hand_over_to_orbit(const Block& self, Intent& intent) {
  const Mask orbits = intent.direct & self.has_flag(self.profiles.orbit.weight);
  if (!any(orbits)) return zero_vec();
  const Orbit circling = orbit(self, intent.to_target, orbits);
  intent.approach.velocity = intent.approach.velocity * (1.F - circling.share);
  intent.approach.arrived = unless(intent.approach.arrived, orbits);
  intent.in_band_course = unless(intent.in_band_course, orbits);
  intent.freedom = intent.freedom * (1.F - circling.share);
  return circling.velocity;
}
