// Records what each agent has decided, for the movement pass and for clients.

constexpr float kProgressM = 0.25F;
/// An agent that is driven back by this much starts afresh.
constexpr float kSetbackM = 2;
constexpr float kUrgentSpeed = 0.5F;
/// An agent that goes slower than this share of the speed that it wants is standing.
constexpr float kStandingPace = 0.1F;
/// An agent shoulders through at this share of its top speed. Any faster, and it would sink into
/// those that it pushes aside.
constexpr float kShoulderingPace = 0.35F;

/// A fleeing agent outweighs its equals by this much, so that it waits for none of them.
constexpr float kPanicLogMass = 0.6F;

/// Sums chasers' headings by target. A block seldom has more than two targets.
HWY_INLINE void add_headings(const Lookup& target, Mask chases, Vec heading, HeadingSum* sums) {
  // Both halves of a heading go into one word. The low half is raised, so that it never borrows
  // from the high one. The high half is signed, so that the widest vector's sum fits an `int`.
  constexpr auto kRaise = static_cast<int32_t>(HeadingSum::kScale);
  static_assert(kLanes * 2 * kRaise < 1 << 16);
  const Int packed = hn::Or(hn::NearestInt(heading.x * HeadingSum::kScale) + kRaise,
                            hn::ShiftLeft<16>(hn::NearestInt(heading.y * HeadingSum::kScale)));
  const auto add = [&](int32_t index) HWY_ATTR {
    const Mask own = chases & equal(target.index(), splat(index));
    const auto count = static_cast<int32_t>(hn::CountTrue(kFloats, own));
    const int32_t sum = total(only(own, packed));
    sums[index].add({(sum & UINT16_MAX) - count * kRaise, sum >> 16, count});
    chases = unless(chases, own);
  };
  add(target.first());
  if (target.uniform()) return;
  do add(highest(only(chases, target.index())));
  while (any(chases));
}

/// Returns the most that an agent's time without progress may reach. One that is making way, or is
/// in a counterflow, never settles, since it has to keep sliding past others.
HWY_INLINE Float longest_stall(const Block& self) {
  const Float usual = splat(kSettleDelaySeconds + 2 * kSettleRampSeconds);
  if (HWY_LIKELY(!self.step.crowd.passage.allocated())) return usual;
  const Int word = load(self.step.crowd.passage, self.at);
  const Mask restless =
      has<passage::kDetour>(word, Detour::kMakingWay) |
      unless(has<passage::kFarFromOpenGround>(word, true), has<passage::kPriority>(word, 0));
  return pick(restless, splat(kSettleDelaySeconds + 0.01F), usual);
}

/// Whether it rests by a still target. It then passes a milestone only because overlaps open or its
/// goal shifts. To wake for that would press others together again, and the crowd would never rest.
HWY_INLINE Mask stands_by(const Block& self, const Intent& intent, Vec desired) {
  const Vec moved = load(self.step.crowd.moved, self.at);
  return intent.pursues & (self.target[self.targets.still] > 0.F) &
         (load(self.step.crowd.stalled, self.at) > kSettleDelaySeconds) &
         (dot(moved, moved) <= dot(desired, desired) * (kStandingPace * kStandingPace));
}

/// Returns the seconds since the agent last made progress. A target that moves is progress too, and
/// so is running after one. On a way with no end in sight, progress is ground covered.
HWY_INLINE Float track_progress(const Block& self, const Intent& intent, Vec desired, Mask in_band,
                                Vec heading) {
  Crowd& crowd = self.step.crowd;
  const float dt = self.step.dt;
  const Mask measured = intent.in_band_course | self.on_course(Course::kArriving);
  const Float covered = dot(load(crowd.moved, self.at), heading) * dt;
  const Float remaining = pick(measured, intent.goal_distance, splat(kEndlessM));
  const Float milestone = load(crowd.milestone, self.at) + only(~measured, covered);
  const Vec target_velocity = self.target_velocity();
  const Mask runs = intent.in_band_course & (covered > self.max_speed * (0.5F * dt)) &
                    (dot(target_velocity, heading) > 0.F);
  // One that a packed queue squeezes back must not wake for that, or it would press in again.
  const Mask target_moves = measured & (dot(target_velocity, target_velocity) > 0.F);
  const Float gained = milestone - remaining;
  const Mask passed_milestone =
      (gained > kProgressM) | (gained < pick(target_moves, splat(-kProgressM), splat(-kSetbackM)));
  // Nor is wavering between two courses on the same spot any progress.
  const Mask changed_course = hn::Xor(measured, milestone > kEndlessM / 2);
  Mask progressed = unless(passed_milestone, changed_course) | runs;
  if (crowd.passage.allocated()) progressed = unless(progressed, stands_by(self, intent, desired));
  // One that is slow or stunned by itself is not being held up.
  const Mask on_its_way = unless(intent.pursues | ~self.on_course(Course::kDirect), in_band);
  const Float urge =
      pick(on_its_way, min(dot(desired, heading) * (1 / kUrgentSpeed), 1.F), splat(1.F));
  const Float stalled =
      only(~progressed, min(load(crowd.stalled, self.at) + urge * dt, longest_stall(self)));
  store(crowd.milestone, self.at, pick(passed_milestone | runs, remaining, milestone));
  store(crowd.stalled, self.at, stalled);
  return stalled;
}

/// The state of an agent that is not after its target is the scalar planner's to say.
HWY_INLINE Int with_state(const Block& self, const Intent& intent, Float stalled) {
  const Mask waits = intent.pursues & (stalled > kSettleDelaySeconds);
  Int word = hn::And(self.traits, splat(~traits::kAsleep.mask()));
  word = with<traits::kState>(word, intent.pursues, AgentState::kApproaching);
  word = with<traits::kState>(word, waits, AgentState::kQueuing);
  word = with<traits::kState>(word, intent.approach.arrived | (waits & intent.near_band),
                              AgentState::kSurrounding);
  return with<traits::kState>(word, intent.pursues & self.on_course(Course::kStranded),
                              AgentState::kUnreachable);
}

/// Applies what the scalar passes have decided about getting past others.
HWY_INLINE void apply_passage(const Block& self, Vec desired_velocity) {
  Scratch& scratch = self.step.scratch;
  const Int word = load(self.step.crowd.passage, self.at);
  const Float priority = to_float(get<passage::kPriority>(word)) * (1.F / passage::kPriorityScale);
  const Mask given_up = has<passage::kPressed>(word, passage::kGivenUp);
  if (!any((priority > 0.F) | given_up)) return;
  store(scratch.log_mass, self.at, self.profile[self.profiles.log_mass] + priority);
  const Vec slow = clamp_length(desired_velocity, self.max_speed * kShoulderingPace);
  store(scratch.desired_velocity, self.at,
        only(~given_up, pick(has<passage::kShoulders>(word, true), slow, desired_velocity)));
}

/// Returns the direction to what the agent watches. For most agents that is the way into the band,
/// which spares a root and a division.
HWY_INLINE Vec towards_focus(const Block& self, const Intent& intent) {
  const Mask elsewhere = intent.predicts | self.has_flag(self.profiles.approach.trail_distance);
  return any(elsewhere) ? pick(elsewhere, unit(intent.to_focus), -intent.out) : -intent.out;
}

HWY_INLINE void steer_block(const Block& self, HeadingSum* sums, Turner& turner) {
  Crowd& crowd = self.step.crowd;
  Scratch& scratch = self.step.scratch;
  Intent intent = find_intent(self);
  Blend blend;
  blend_behaviors(self, intent, blend);
  const Vec desired = blend.velocity();
  // In the band an agent heads for the centre, even at rest, so that those behind queue for it.
  const Mask in_band = intent.approach.arrived | has<slot::kHeld>(intent.slot, true);
  const Vec heading = pick(in_band, -intent.out, unit(desired));
  const Float stalled = track_progress(self, intent, desired, in_band, heading);
  store(crowd.slot, self.at, intent.slot);
  store(crowd.traits, self.at, with_state(self, intent, stalled));
  store(scratch.desired_velocity, self.at, desired);
  store(scratch.heading, self.at, heading);
  store(scratch.row_radius, self.at, self.profile[self.profiles.row_radius]);
  store(scratch.log_mass, self.at, self.profile[self.profiles.log_mass]);
  if (crowd.passage.allocated()) apply_passage(self, desired);
  if (const Mask flees = self.in_state(AgentState::kFleeing);
      HWY_UNLIKELY(crowd[kOrder].allocated() && any(flees)))
    store(scratch.log_mass, self.at,
          load(scratch.log_mass, self.at) + only(flees, splat(kPanicLogMass)));
  add_headings(self.target, unless(intent.in_band_course & self.live, self.has_aim()), heading,
               sums);
  turner.aim(self, pick(intent.watches, towards_focus(self, intent), heading));
}

void steer_range(const Step& step, Range range, HeadingSum* sums) {
  Turner turner;
  for (size_t first = range.begin; first < range.end; first += Turner::kMostAgents) {
    const size_t end = std::min(first + Turner::kMostAgents, range.end);
    for (size_t i = first; i < end; i += kLanes) steer_block(Block(step, i), sums, turner);
    turner.turn(step, first);
  }
}

void record_steering(const Step& step, size_t agent, Explanation& explanation) {
  const Block self(step, agent - agent % kLanes);
  const TermRecorder recorder(self, agent % kLanes, explanation);
  Intent intent = find_intent(self);
  Blend blend(&recorder);
  blend_behaviors(self, intent, blend);
  explanation.blend = recorder.share_of_top_speed(blend.velocity());
}
