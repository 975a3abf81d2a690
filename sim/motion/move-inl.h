// Turns each agent's desired velocity into its next position.

/// The share of an overlap that one step undoes. A packed crowd shivers at more.
constexpr float kRelax = 0.5F;
/// With this a settled agent leans 7 cm into one that it has right of way over, and no further.
constexpr float kNudgeSpeed = 1.25F;
constexpr float kDrift = 4;
constexpr float kFanOut = 0.7F;
constexpr float kOutflank = 4;
constexpr float kMaxOutflank = 1.5F;
constexpr float kVeer = 0.1F;
constexpr float kSidestepSeconds = 0.15F;
constexpr float kKnockbackDecayPerSecond = 6;

/// A blocked chaser drifts off the axis of its horde's mean heading. So a lopsided horde wraps
/// round until that mean vanishes, and the fast overtake. One on a route, or after a quarry, steps
/// to its freer side, so that a queue spreads at a door and takes a corner abreast. Others veer
/// right, to break ties.
HWY_INLINE Float next_sidestep(const Block& self, Vec heading, Float sidestep, Float space_left,
                               Float blocked) {
  const Vec flow{self.target[self.targets.heading_x], self.target[self.targets.heading_y]};
  const Float off_axis = cross(heading, flow);
  const Float fan_out = length(flow) * kFanOut;
  const Float drift = off_axis * kDrift + hn::CopySign(fan_out, off_axis);
  const Mask drifts =
      (self.in_state(AgentState::kApproaching) | self.in_state(AgentState::kSurrounding) |
       self.in_state(AgentState::kQueuing)) &
      self.on_course(Course::kDirect) &
      has<slot::kHeld>(load(self.step.crowd.slot, self.at), false);
  const Float outflank = min(max(space_left * kOutflank - kVeer, -kMaxOutflank), kMaxOutflank);
  const Mask has_aim = self.has_aim();
  const Float wanted =
      pick(unless(drifts, has_aim), drift * self.profile[self.profiles.drift],
           pick(self.on_course(Course::kRouted) | has_aim, outflank, splat(-kVeer)));
  const float rate = std::min(self.step.dt / kSidestepSeconds, 1.F);
  return flush(sidestep + (wanted * blocked - sidestep) * rate);
}

HWY_INLINE Vec take_knockback(const Block& self) {
  Columns2<float>& column = self.step.crowd[kKnockback];
  if (!column.allocated()) return zero_vec();
  const float x = kKnockbackDecayPerSecond * self.step.dt;
  const float decay = 1 / (1 + x * (1 + x * (0.5F + x / 6)));
  const Vec knockback = load(column, self.at);
  store(column, self.at, only(dot(knockback, knockback) > 1e-4F, knockback * decay));
  // The mean over the step, so that the distance flown does not depend on the tick rate.
  return knockback * ((1 - decay) / x);
}

/// Turns the way out of a deep overlap aside. Bodies that are abreast in a narrow passage would
/// otherwise only push each other into its walls. Those that have given up are left in peace.
HWY_INLINE Vec untangle(const Block& self, Vec push) {
  constexpr float kDeepPushM = 0.2F;
  Mask deep = dot(push, push) > kDeepPushM * kDeepPushM;
  if (HWY_LIKELY(!any(deep))) return push;
  if (const Column<int32_t>& passage = self.step.crowd.passage; passage.allocated())
    deep = unless(deep, has<passage::kPressed>(load(passage, self.at), passage::kGivenUp));
  return push + only(deep, left_of(push) * 0.4F);
}

/// Applies static friction to a body that has settled, or is not walking.
HWY_INLINE Vec resist(const Block& self, Mask rests, Vec velocity, Vec shift) {
  const Mask stands = rests | hn::Eq(hn::Or(hn::Abs(velocity.x), hn::Abs(velocity.y)), splat(0.F));
  if (!any(stands)) return shift;
  const Float least = self.target[self.targets.slip_speed] * self.step.dt;
  return only(~(stands & (dot(shift, shift) < least * least)), shift);
}

/// Where a wanderer ends a step. However it is jostled, it gets no further out of the bounds.
HWY_INLINE Point fence_in(const Block& self, Mask wanders, Point to) {
  const Rect& ground = self.step.level.ground();
  const auto along = [&](Int from, Int wanted, double low, double high) HWY_ATTR {
    return pick(wanders, min(max(wanted, min(from, to_units(low))), max(from, to_units(high))),
                wanted);
  };
  return {along(self.position.x, to.x, ground.min.x, ground.max.x),
          along(self.position.y, to.y, ground.min.y, ground.max.y)};
}

HWY_INLINE void advance(const Block& self, Vec shift) {
  const Point by{hn::NearestInt(shift.x * static_cast<float>(kUnitsPerMeter)),
                 hn::NearestInt(shift.y * static_cast<float>(kUnitsPerMeter))};
  Point to{min(max(self.position.x + by.x, -kMaxUnits), kMaxUnits),
           min(max(self.position.y + by.y, -kMaxUnits), kMaxUnits)};
  if (const Mask wanders = self.in_state(AgentState::kWandering); HWY_UNLIKELY(any(wanders)))
    to = fence_in(self, wanders, to);
  store(self.step.scratch.next_position, self.at, to);
  store(self.step.scratch.next_moved, self.at, offset(self.position, to) * (1 / self.step.dt));
}

/// Returns the square of how far each agent goes. A sleeper stays as it is, whether or not any in
/// its block are awake, so that every vector width agrees.
HWY_INLINE Float move_block(const Block& self, Mask sleeps, ContactFinder& finder) {
  Crowd& crowd = self.step.crowd;
  const Scratch& scratch = self.step.scratch;
  const float dt = self.step.dt;
  const Vec desired_velocity = load(scratch.desired_velocity, self.at);
  const Float desired_speed = length(desired_velocity);
  const Float sidestep = load(crowd.sidestep, self.at);
  const Float settled = settled_share(load(crowd.stalled, self.at));
  const Mask rests = settled > 0.99F;
  const Float shyness = self.profile[self.profiles.space_weight] * self.max_speed * (1.F - settled);
  const Walker walker{.course = (desired_velocity + left_of(desired_velocity) * sidestep) *
                                (1.F / hn::Sqrt(sidestep * sidestep + 1.F)),
                      .heading = load(scratch.heading, self.at),
                      .per_max_speed = 1.F / max(self.max_speed, 1e-3F),
                      .half_less_log_mass = 0.5F - load(scratch.log_mass, self.at),
                      .sense = self.profile[self.profiles.sense],
                      .shyness = shyness,
                      .shyness_per_m = shyness * self.profile[self.profiles.per_space_distance],
                      .nudge = pick(rests, splat(kNudgeSpeed), splat(kUnlimited))};

  Sums sums = no_neighbors();
  const std::span<const Contact> contacts = finder.find(self);
  any(rests) ? meet_all<true>(self, walker, contacts, sums)
             : meet_all<false>(self, walker, contacts, sums);
  for (Contact contact; HWY_UNLIKELY(finder.next_pair(self, contact));) {
    meet<true>(self, walker, bearing_of(contact), sums);
  }

  const Vec chosen =
      choose_velocity(walker, sums, desired_velocity, desired_speed, settled, self.max_speed);
  const Vec before = load(crowd.velocity, self.at);
  const Float most_change = self.profile[self.profiles.movement.acceleration] * dt;
  const Vec velocity = flush(before + clamp_length(chosen - before, most_change));
  store(crowd.velocity, self.at, pick(sleeps, before, velocity));
  const Float blocked = sat(1.F - sums.free_speed / max(desired_speed, 0.01F));
  store(crowd.sidestep, self.at,
        pick(sleeps, sidestep,
             next_sidestep(self, walker.heading, sidestep, sums.space_left, blocked)));
  Vec push = untangle(self, sums.push) * kRelax;
  const float most_push = kMaxPushSpeed * dt;
  // Few pushes come near the limit, and the root and the division would hold up every block.
  if (HWY_UNLIKELY(any(dot(push, push) > 0.9F * most_push * most_push)))
    push = clamp_length(push, splat(most_push));
  const Vec shift =
      only(~sleeps, resist(self, rests, velocity, (velocity + take_knockback(self)) * dt + push));
  advance(self, shift);
  return only(self.live, dot(shift, shift));
}

float move_range(const Step& step, Range range, std::span<const Pair> pairs, Words& contact_space) {
  ContactFinder finder(step, range, pairs, contact_space);
  Float furthest_sq = splat(0.F);
  bool has_skipped = false;
  for (size_t i = range.begin; i < range.end; i += kLanes) {
    const Mask sleeps = has<traits::kAsleep>(load(step.crowd.traits, i), true);
    if (HWY_UNLIKELY(all(sleeps))) {
      store(step.scratch.next_position, i, load(step.crowd.position, i));
      store(step.scratch.next_moved, i, zero_vec());
      has_skipped = true;
      continue;
    }
    if (HWY_UNLIKELY(std::exchange(has_skipped, false))) finder.skip_to(i);
    furthest_sq = max(furthest_sq, move_block(Block(step, i), sleeps, finder));
  }
  return std::sqrt(hn::GetLane(hn::MaxOfLanes(kFloats, furthest_sq)));
}

size_t spend_clearance_in(const Step& step, Range range, uint32_t* listed) {
  Crowd& crowd = step.crowd;
  const ProfileTable& profiles = step.profiles.table();
  size_t count = 0;
  for (size_t i = range.begin; i < range.end; i += kLanes) {
    const Point from = load(crowd.position, i);
    const Point to = load(step.scratch.next_position, i);
    const Float stride = length(offset(from, to));
    const Float clearance = load(crowd.wall_clearance, i) - stride;
    store(crowd.wall_clearance, i, clearance);
    const Int word = load(crowd.traits, i);
    const Lookup profile(get<traits::kProfile>(word), profiles.size);
    const Mask lies_asleep = has<traits::kAsleep>(word, true) & hn::Eq(stride, splat(0.F));
    count += list_lanes(unless(clearance < profile[profiles.body.radius], lies_asleep), i,
                        range.end, listed + count);
  }
  return count;
}
