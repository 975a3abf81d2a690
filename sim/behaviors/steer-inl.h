// Records what each agent has decided, for the sweep and for viewers.

constexpr float kProgressM = 0.25F;
constexpr float kUrgentSpeed = 0.5F;

/// Sums chasers' headings by target, a vector at a time while the target stays the same.
class FlowAdder {
 public:
  explicit HWY_INLINE FlowAdder(FlowSum* sums) : sums_(sums) { reset(); }

  HWY_INLINE void add(const Lookup& target, Mask chases, Mask routed, Vec heading) {
    const Int x = only(chases, hn::NearestInt(heading.x * FlowSum::kScale));
    const Int y = only(chases, hn::NearestInt(heading.y * FlowSum::kScale));
    const Int count = only(chases, splat(1)) + only(routed, splat(kRouted));
    if (HWY_UNLIKELY(!target.uniform())) return add_each(target.index(), x, y, count);
    if (HWY_UNLIKELY(target.first() != target_)) flush();
    target_ = target.first();
    x_ = x_ + x;
    y_ = y_ + y;
    count_ = count_ + count;
  }

  HWY_INLINE void flush() {
    add_to(target_, total(x_), total(y_), total(count_));
    reset();
  }

 private:
  /// Two counts share a word, since a range has few agents.
  static constexpr int32_t kRouted = 2 * Workers::kRangeSize;

  HWY_INLINE void reset() { x_ = y_ = count_ = splat(0); }
  void add_to(int32_t target, int32_t x, int32_t y, int32_t count) {
    FlowSum& sum = sums_[target];
    sum = {sum.x + x, sum.y + y, sum.count + count % kRouted, sum.routed + count / kRouted};
  }
  HWY_INLINE void add_each(Int target, Int x, Int y, Int count) {
    const std::array lanes{to_array(target), to_array(x), to_array(y), to_array(count)};
    for (int i = 0; i < kLanes; ++i) add_to(lanes[0][i], lanes[1][i], lanes[2][i], lanes[3][i]);
  }

  FlowSum* sums_;
  int32_t target_ = 0;
  Int x_;
  Int y_;
  Int count_;
};

/// Returns the seconds since the agent last made progress. A target that moves is progress too, and
/// so is running after one. On a way with no end in sight, progress is ground covered.
HWY_INLINE Float track_progress(const Block& self, const Blend& blend, Mask in_band, Vec heading) {
  Crowd& crowd = self.step.crowd;
  const float dt = self.step.dt;
  const Mask measured = blend.in_band_course | self.on_course(Course::kArriving);
  const Float covered = dot(load(crowd.moved, self.at), heading) * dt;
  const Float remaining = only(measured, blend.goal_distance);
  const Float milestone = load(crowd.milestone, self.at) + only(~measured, covered);
  const Mask runs = blend.in_band_course & (covered > self.max_speed * (0.5F * dt)) &
                    (dot(self.target_velocity(), heading) > 0.F);
  const Mask progressed = (hn::Abs(remaining - milestone) > kProgressM) | runs;
  // One that is slow or stunned by itself is not being held up.
  const Mask on_its_way = unless(blend.pursues | ~self.on_course(Course::kDirect), in_band);
  const Float urge =
      pick(on_its_way, min(dot(blend.wish, heading) * (1 / kUrgentSpeed), 1.F), splat(1.F));
  const Float longest =
      pick(blend.in_band_course & self.is_stirred(), splat(kCalmDelaySeconds + 0.01F),
           splat(kCalmDelaySeconds + 2 * kCalmRampSeconds));
  const Float stalled = only(~progressed, min(load(crowd.stalled, self.at) + urge * dt, longest));
  store(crowd.milestone, self.at, pick(progressed, remaining, milestone));
  store(crowd.stalled, self.at, stalled);
  return stalled;
}

/// The state of an agent that is not after its target is the scalar planner's to say.
HWY_INLINE Int with_state(const Block& self, const Blend& blend, Float stalled) {
  const Mask waits = blend.pursues & (stalled > kCalmDelaySeconds);
  Int word = with<traits::kState>(self.traits, blend.pursues, AgentState::kApproaching);
  word = with<traits::kState>(word, blend.approach.arrived | waits, AgentState::kSurrounding);
  return with<traits::kState>(word, blend.pursues & self.on_course(Course::kStranded),
                              AgentState::kUnreachable);
}

HWY_INLINE void steer_block(const Block& self, FlowAdder& flow) {
  Crowd& crowd = self.step.crowd;
  Scratch& scratch = self.step.scratch;
  const Blend blend = blend_behaviors(self);
  // In the band an agent heads for the centre, even at rest, so that those behind queue for it.
  const Mask in_band = blend.approach.arrived | has<place::kHeld>(blend.place, true);
  const Vec heading = pick(in_band, -blend.out, unit(blend.wish));
  const Float stalled = track_progress(self, blend, in_band, heading);
  store(crowd.place, self.at, blend.place);
  store(crowd.traits, self.at, with_state(self, blend, stalled));
  store(scratch.wish, self.at, blend.wish);
  store(scratch.heading, self.at, heading);
  store(scratch.row_radius, self.at, self.profile[self.profiles.row_radius]);
  store(scratch.heft, self.at, self.profile[self.profiles.heft]);
  flow.add(self.target, blend.in_band_course & self.live,
           blend.pursues & self.on_course(Course::kRouted) & self.live, heading);
  turn(self, pick(blend.watches, unit(blend.to_focus), heading));
}

void steer(const Step& step, Range range, FlowSum* sums) {
  FlowAdder flow(sums);
  for (size_t i = range.begin; i < range.end; i += kLanes) steer_block(Block(step, i), flow);
  flow.flush();
}
