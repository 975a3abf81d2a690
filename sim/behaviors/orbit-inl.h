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
  const Float outside = range - self.profile[self.profiles.orbit_radius] * fitted;
  const Float chosen = self.profile[self.profiles.orbit_direction];
  const Float by_id = 1.F - to_float(get<Bits{0, 1}>(load(crowd.id, self.at))) * 2.F;
  const Float wanted = pick(hn::Abs(chosen) > 0.F, chosen, by_id);
  const Float side = pick(has<traits::kSlotBlocked>(self.traits, true), -wanted, wanted);
  const Vec way = unit(inward * (outside * (1 / kOrbitSlackM)) - left_of(inward) * side);
  const Float weight = only(orbits, self.profile[self.profiles.orbit_weight]);
  return {way * (weight * self.max_speed),
          only(orbits, sat(2.F - outside * (2 / kOrbitHandoverM)))};
}
