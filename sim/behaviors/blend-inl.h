// Adds the behaviours up. Each is a velocity: its steering vector times the agent's top speed.
// Nothing here writes, so `explain` can run the very same code.

struct Blend {
  Mask pursues;
  /// It pursues with a clear way and means to end in the band.
  Mask in_band_course;
  /// It has a clear way, and is in the band or hardly beyond it.
  Mask near_band;
  /// When it is slow it looks at `to_focus`.
  Mask watches;
  Mask predicts;
  Vec to_focus;
  /// From the band's centre towards the agent.
  Vec out;
  Int slot;
  Approach approach;
  Vec prediction;
  Vec orbit;
  Vec following;
  Vec cohesion;
  Vec idle;
  /// To its place or its waypoint.
  Float goal_distance;
  Vec before_avoiding;
  Vec desired_velocity;
};

HWY_INLINE Blend blend_behaviors(const Block& self) {
  const Mask informed = unless(has<traits::kAwareness>(self.traits, Awareness::kInformed),
                               has<traits::kTarget>(self.traits, Targets::kNone));
  const Mask pursues = informed & self.has_flag(self.profiles.pursues);
  const Mask direct = pursues & self.on_course(Course::kDirect);
  const Mask detours = unless(pursues, direct);
  const Mask approaches = direct & self.has_flag(self.profiles.approaches);
  const Vec to_target = self.to_target();
  const Band band = find_band(self, to_target);

  Blend b;  // Filled member by member: an initialiser would first clear all of it, slowly.
  b.pursues = pursues;
  b.in_band_course = approaches;
  b.near_band = direct & (band.depth < band.width + kLeaveBandM);
  b.watches = informed & self.on_course(Course::kDirect) & self.has_flag(self.profiles.watches);
  b.predicts = direct & self.has_flag(self.profiles.predicts);
  b.to_focus = to_target;
  b.out = band.out;
  b.slot = load(self.step.crowd.slot, self.at);
  b.approach = approach(self, band, approaches, detours, b.slot);
  b.prediction = b.orbit = b.following = b.idle = zero_vec();
  b.goal_distance = pick(approaches | detours, b.approach.distance, band.range);
  Float freedom = away_from_band(band, approaches);
  if (const Mask orbits = direct & self.has_flag(self.profiles.orbit_weight); any(orbits)) {
    const Orbit circling = orbit(self, to_target, orbits);
    b.orbit = circling.velocity;
    b.approach.velocity = b.approach.velocity * (1.F - circling.share);
    b.approach.arrived = unless(b.approach.arrived, orbits);
    b.in_band_course = unless(approaches, orbits);
    freedom = freedom * (1.F - circling.share);
  }
  if (any(b.predicts)) {
    b.to_focus = pick(b.predicts, to_predicted_point(self, to_target), to_target);
    b.prediction = only(b.predicts, intercept(self, b.to_focus) * freedom);
  }
  // On a route, the pull of a pack that is still behind the wall would hold its leaders back.
  b.cohesion = only(self.on_course(Course::kDirect), cohere(self) * freedom);
  if (!all(pursues)) {
    const Following following = follow_leaders(self, to_target);
    const IdleSteering idling = run_idle_behavior(self, ~(pursues | following.follows));
    b.following = following.velocity;
    b.idle = idling.velocity;
    b.goal_distance = pick(pursues, b.goal_distance, idling.distance);
  }
  const Vec sum = b.approach.velocity + b.prediction + b.orbit + b.following + b.cohesion + b.idle;
  b.before_avoiding = clamp_length(sum, self.max_speed);
  b.desired_velocity = avoid_bounds(self, b.before_avoiding, b.goal_distance);
  return b;
}

/// Reads one lane.
struct LaneReader {
  HWY_INLINE double operator()(Float value) const {
    std::array<float, kLanes> lanes;
    hn::StoreU(value, kFloats, lanes.data());
    return lanes[index];
  }
  HWY_INLINE Vec2 operator()(Vec v) const { return {(*this)(v.x), (*this)(v.y)}; }
  HWY_INLINE std::optional<Vec2> operator()(Mask present, Vec v) const {
    if ((*this)(only(present, splat(1.F))) == 0) return {};
    return (*this)(v);
  }
  size_t index;
};

SteeringTerms explain_steering(const Step& step, size_t agent) {
  const Block self(step, agent - agent % kLanes);
  const Blend b = blend_behaviors(self);
  const LaneReader lane{agent % kLanes};
  const double share = 1 / std::max(lane(self.max_speed), 1e-9);
  return {.approach = lane(b.approach.velocity) * share,
          .prediction = lane(b.prediction) * share,
          .orbit = lane(b.orbit) * share,
          .out_of_sight = lane(b.following) * share,
          .cohesion = lane(b.cohesion) * share,
          .idle = lane(b.idle) * share,
          .avoid_bounds = lane(b.desired_velocity - b.before_avoiding) * share,
          .blend = lane(b.desired_velocity) * share,
          .to_place = lane(b.pursues & self.has_flag(self.profiles.approaches) &
                               self.has_flag(self.profiles.surrounds),
                           b.approach.to_place),
          .to_predicted = lane(b.predicts, b.to_focus)};
}
