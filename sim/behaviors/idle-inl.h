// `idle`: wandering, and walking to where a patrol, a search or an order has sent an agent.

constexpr float kWanderPeriodSeconds = 2;
constexpr float kGoalEaseM = 0.3F;

/// Each period's heading starts up to half a period late, so one lasts from 1 to 3 s. It is all
/// hashed from the time, and needs no state.
HWY_INLINE Vec wander_heading(const Block& self) {
  const auto period = static_cast<uint64_t>(std::lround(kWanderPeriodSeconds / self.step.dt));
  const float into = static_cast<float>(self.step.number % period) / static_cast<float>(period);
  const Float time = signed_noise<Bits{5, 12}>(self.agent_hash) * 0.5F + (into + 0.5F);
  const Mask wrapped = time > 1.F;
  const Int number =
      self.agent_hash + static_cast<int32_t>(self.step.number / period) + only(wrapped, splat(1));
  const Float delay = signed_noise<Bits{20, 12}>(hash(number)) * 0.25F + 0.25F;
  const Int bits = hash(number - only(time - only(wrapped, splat(1.F)) < delay, splat(1)));
  return unit({signed_noise<Bits{0, 10}>(bits), signed_noise<Bits{10, 10}>(bits)});
}

/// Slows a wanderer to a stop at the scene's bounds, and brings it back if it has been pushed out.
HWY_INLINE Vec keep_in_bounds(const Block& self, Vec velocity, Float speed) {
  constexpr float kEaseSeconds = 0.4F;
  const auto fastest = [&](Int gap_in_units) HWY_ATTR {
    const Float gap =
        to_float(gap_in_units) * (1.F / kUnitsPerMeter) - self.profile[self.profiles.body.radius];
    const Float stoppable =
        hn::Sqrt(self.profile[self.profiles.movement.acceleration] * max(gap, 0.F));
    return max(min(gap * (1 / kEaseSeconds), stoppable), -speed);
  };
  const Rect& ground = self.step.level.ground();
  const auto along = [&](Float wanted, Int at, double low, double high) HWY_ATTR {
    return max(min(wanted, fastest(splat(to_units(high)) - at)), -fastest(at - to_units(low)));
  };
  return {along(velocity.x, self.position.x, ground.min.x, ground.max.x),
          along(velocity.y, self.position.y, ground.min.y, ground.max.y)};
}

/// A group that has been sent somewhere goes at the pace of its slowest.
HWY_INLINE Float ordered_pace(const Block& self) {
  const Column<int32_t>& column = self.step.crowd[kOrder];
  if (HWY_LIKELY(!column.allocated())) return self.max_speed;
  const Int word = load(column, self.at);
  const Float pace =
      to_float(get<order::kPace>(word)) * (1.F / order::kPaceScale) * self.speed_scale;
  return pick(has<order::kKind>(word, Order::kMoveTo) & (pace > 0.F), min(pace, self.max_speed),
              self.max_speed);
}

struct IdleSteering {
  Vec velocity;
  /// The distance to where the agent is going, which is far for a wanderer.
  Float distance;
};

HWY_INLINE IdleSteering steer_idly(const Block& self, Mask free) {
  IdleSteering result{zero_vec(), splat(1e4F)};
  const Mask wanders = free & self.in_state(AgentState::kWandering);
  if (any(wanders)) {
    const Float speed = self.profile[self.profiles.idle.speed] * self.speed_scale;
    result.velocity = only(wanders, keep_in_bounds(self, wander_heading(self) * speed, speed));
  }
  const Mask walks = unless(free, self.on_course(Course::kDirect));
  if (!any(walks)) return result;
  const Vec way = offset(self.position, load(self.step.crowd.waypoint, self.at));
  const Float distance = length(way);
  const Mask patrols = self.in_state(AgentState::kPatrolling);
  const Float pace = patrol_pace(self) * self.speed_scale;
  const Float to_stop = stopping_distance(self, self.on_course(Course::kRouted), distance);
  const Float speed =
      arrival_speed(self, pick(patrols, pace, ordered_pace(self)), to_stop, splat(kGoalEaseM));
  return {pick(walks, unit(way, distance) * speed, result.velocity),
          pick(walks, distance, result.distance)};
}

HWY_INLINE void add_idling(const Block& self, Intent& intent, Blend& blend) {
  if (all(intent.pursues)) return;
  const IdleSteering idling = steer_idly(self, ~(intent.pursues | intent.follows));
  blend.add("idle", idling.velocity);
  intent.goal_distance = pick(intent.pursues, intent.goal_distance, idling.distance);
}
