// `approach` and `surround`: the way to an agent's place in the band round its target.

/// Over this distance, the straight line to a fallback slot gives way to the way into the band.
constexpr float kFallbackFadeM = 4;

constexpr float kNearSideChord = 0.6F;

/// An agent with no easing still needs a distance within which it has arrived.
constexpr float kMinArrivalM = 0.3F;
/// Chasing the last fraction of a millimetre would end in a shiver from rounding.
constexpr float kCloseEnoughM = 0.002F;

/// The band, as an agent sees it.
struct Band {
  /// The direction from the band's centre towards the agent, and the distance.
  Vec out;
  Float range;
  Float inner_edge;
  Float width;
  /// How far the agent is beyond the inner edge.
  Float depth;
  /// The band is round a point of a quarry's surface, and so is one ring with no slots.
  Mask has_aim;
};

HWY_INLINE Band find_band(const Block& self, Vec to_target) {
  const Mask has_aim = self.has_aim();
  const Vec trail{self.target[self.targets.trail_x], self.target[self.targets.trail_y]};
  const Vec from_centre =
      self.tie_break() * 1e-5F - to_target -
      trail * only(~has_aim, self.profile[self.profiles.approach.trail_distance]);
  const Float range = length(from_centre);
  const Float inner_edge = only(~has_aim, self.target[self.targets.radius]) +
                           self.profile[self.profiles.body.radius] +
                           self.profile[self.profiles.surround.standoff];
  return {unit(from_centre, range),
          range,
          inner_edge,
          only(~has_aim, self.profile[self.profiles.surround.width]),
          range - inner_edge,
          has_aim};
}

struct Way {
  /// The offset that is left to go.
  Vec left;
  /// Whether that ends at a place of the agent's own, and so moves with the target.
  Mask placed;
  Vec to_place;
};

/// `slot_word` loses its hold on a slot that the agent has strayed from.
HWY_INLINE Way way_into_band(const Block& self, const Band& band, Mask direct, Int& slot_word) {
  const Float beyond = band.depth - band.width;
  const Float near_band = self.profile[self.profiles.surround.near_band];
  const Mask strayed = ~direct | band.has_aim | (beyond > near_band + kLeaveBandM);
  slot_word = with<slot::kHeld>(slot_word, strayed, false);
  const Mask held = has<slot::kHeld>(slot_word, true);
  const Vec direction{to_float(get<slot::kDirectionX>(slot_word) - slot::kDirectionScale),
                      to_float(get<slot::kDirectionY>(slot_word) - slot::kDirectionScale)};
  const Vec side = direction * (1.F / slot::kDirectionScale);
  const Float depth =
      to_float(get<slot::kDepth>(slot_word)) * (1.F / slot::kDepthScale) * band.width;

  const Mask has_point = unless(self.profile[self.profiles.surrounds] > 0.F, band.has_aim) &
                         has<traits::kSlotBlocked>(self.traits, false);
  const Mask keeps_point = has_point & (self.profile[self.profiles.surround.adaptive] < 1.F);
  const Mask placed = held | keeps_point;
  Vec close_way = band.out * (min(max(band.depth, 0.F), band.width) - band.depth);
  if (any(placed)) {  // Round the band, never across it. The chord stands in for the angle.
    const Float angle = hn::CopySign(length(side - band.out), cross(band.out, side));
    // To a place on the near side the way is straight, and to one further round it swings wide.
    const Float swing = sat(hn::Abs(angle) - kNearSideChord) * (band.depth - depth);
    const Float turning_radius = min(band.inner_edge + depth + swing, band.range);
    const Vec curved =
        band.out * (depth - band.depth) + left_of(band.out) * (angle * turning_radius);
    close_way = pick(placed, curved, close_way);
  }
  const Vec to_point = side * (band.inner_edge + depth) - band.out * band.range;
  const Float far = sat((beyond - only(~keeps_point, near_band)) * (1 / kFallbackFadeM));
  return {mix(close_way, to_point, only(unless(has_point, held), far)), placed, to_point};
}

/// The speed for what is still to go: `cruise`, but eased and never more than it can stop from.
HWY_INLINE Float arrival_speed(const Block& self, Float cruise, Float way_length, Float ease_over) {
  const Float distance = max(way_length - kCloseEnoughM, 0.F);
  const Float eased = cruise * min(distance / max(ease_over, 1e-6F), 1.F);
  // Braking with half of the acceleration leaves the rest for the steps being discrete.
  const Float stoppable = hn::Sqrt(self.profile[self.profiles.movement.acceleration] * distance);
  return min(min(eased, stoppable), distance * (1 / self.step.dt));
}

/// How far an agent has in which to stop. On a route that is endless, unless a bend is coming.
HWY_INLINE Float stopping_distance(const Block& self, Mask passes_through, Float distance) {
  const Column<int32_t>& column = self.step.crowd.passage;
  if (!column.allocated() && !any(passes_through)) return distance;
  const Int word = column.allocated() ? load(column, self.at) : splat(0);
  const Float run_out = to_float(get<passage::kRunOut>(word)) * (1.F / passage::kRunOutScale);
  return pick(passes_through, pick(run_out > 0.F, distance + run_out, splat(1e4F)), distance);
}

struct Approach {
  Vec velocity;
  Float distance;
  Mask arrived;
  Vec to_place;
};

/// Into the band for those that go `direct`, and along the route for those on a `detour`.
HWY_INLINE Approach approach(const Block& self, const Band& band, Mask direct, Mask detour,
                             Int& slot_word) {
  const Way way = way_into_band(self, band, direct, slot_word);
  Vec left = only(direct, way.left);
  if (self.step.crowd.waypoint.allocated())
    left = pick(detour, offset(self.position, load(self.step.crowd.waypoint, self.at)), left);
  const Float distance = length(left);
  const Float weight = self.profile[self.profiles.route_weight];
  const Float ease_over = self.profile[self.profiles.approach.arrival_distance];
  const Float to_stop = stopping_distance(self, detour & self.on_course(Course::kRouted), distance);
  const Float speed = arrival_speed(self, weight * self.max_speed, to_stop, ease_over);
  // Without the target's velocity, easing would leave an agent behind a moving place for ever.
  const Float arrival = max(ease_over, kMinArrivalM);
  const Mask carried = has<slot::kHeld>(slot_word, true) | (direct & (distance < arrival * 2.F));
  return {unit(left, distance) * speed +
              self.target_velocity() * only(carried & way.placed, sat(weight)),
          distance, direct & (distance < arrival), way.to_place};
}

/// An agent keeps up with an enemy that draws away. Hand to hand it gives no ground, to an enemy or
/// to a target that it blocks, since whole lines would otherwise drift.
HWY_INLINE Vec stand_and_fight(const Block& self, const Band& band, Mask direct, Vec velocity) {
  const Float receding = min(dot(self.target_velocity(), band.out), 0.F);
  const Float nearness = sat(
      2.F - band.depth / max(self.profile[self.profiles.approach.arrival_distance], kMinArrivalM));
  const Vec pressing = velocity + band.out * only(direct & band.has_aim, receding * nearness);
  const Mask stands = unless(direct & (band.has_aim | (self.target[self.targets.blocked] > 0.F)),
                             self.has_flag(self.profiles.ranged));
  return pressing - band.out * only(stands, max(dot(pressing, band.out), 0.F));
}

/// Falls from 1 to 0 as an approaching agent nears the band. It scales whatever would spoil the
/// ring.
HWY_INLINE Float away_from_band(const Band& band, Mask approaches) {
  return pick(approaches, sat((band.depth - band.width) * (1 / kFallbackFadeM)), splat(1.F));
}
