// Which way an agent looks.

constexpr float kDodging = 0.01F;
constexpr float kDodgingTurnShare = 0.4F;
constexpr float kDodgingEaseSeconds = 0.3F;

/// The angle of `v` in turns, to a twentieth of a degree.
HWY_INLINE Float turns_of(Vec v) {
  const Vec size{hn::Abs(v.x), hn::Abs(v.y)};
  const Float slope = min(size.x, size.y) / max(max(size.x, size.y), 1e-12F);
  const Float square = slope * slope;
  // A minimax fit of the arc tangent on 0 to 1.
  const Float radians = slope * ((square * 0.079331F - 0.288679F) * square + 0.995354F);
  Float turns = radians * (0.5F * std::numbers::inv_pi_v<float>);
  turns = pick(size.y > size.x, 0.25F - turns, turns);
  turns = pick(v.x < 0.F, 0.5F - turns, turns);
  return pick(v.y < 0.F, -turns, turns);
}

HWY_INLINE Float wrap_turns(Float turns) { return turns - to_float(hn::NearestInt(turns)); }

/// Turns some blocks of agents. Their angles are found together afterwards, because at the end of
/// each block's steering the divisions would wait for all that came before.
class Turner {
 public:
  static constexpr size_t kMostAgents = 128;

  /// Has the agents turn towards the way that they are walking and, as they slow, towards
  /// `interest`, a unit vector or zero. Shoves do not count, so that facing holds still in a
  /// jostled crowd.
  HWY_INLINE void aim(const Block& self, Vec interest) {
    const Crowd& crowd = self.step.crowd;
    const Vec velocity = load(crowd.velocity, self.at);
    const Vec moved = load(crowd.moved, self.at);
    const Float pace = dot(velocity, moved) / max(self.max_speed * self.max_speed, 1e-6F);
    aims_[count_++] = {
        velocity * (sat(pace * 8.F - 0.1F) * 16.F) + interest * self.max_speed + interest * 0.01F,
        self.profile[self.profiles.turn_speed] * self.step.dt};
  }

  /// `first` is the first agent that has been given an aim.
  HWY_INLINE void turn(const Step& step, size_t first) {
    Crowd& crowd = step.crowd;
    for (size_t at = first; const Aim& aim : std::span(aims_).first(std::exchange(count_, 0))) {
      const Float facing = load(crowd.facing, at);
      const Float wanted =
          only(dot(aim.look, aim.look) > 1e-6F, wrap_turns(turns_of(aim.look) - facing));
      // Its velocity flickers while it dodges, and it would shake its head in following that.
      const Float eased =
          min(aim.most * kDodgingTurnShare, hn::Abs(wanted) * (step.dt / kDodgingEaseSeconds));
      Float most = pick(hn::Abs(load(crowd.sidestep, at)) > kDodging, eased, aim.most);
      if (crowd.action.allocated())
        most = only(~has<action::kPhase>(load(crowd.action, at), Action::kStunned), most);
      store(crowd.facing, at, wrap_turns(facing + min(max(wanted, -most), most)));
      at += kLanes;
    }
  }

 private:
  struct Aim {
    Vec look;
    /// The furthest that it may turn in this step.
    Float most;
  };
  std::array<Aim, kMostAgents / kLanes> aims_;
  size_t count_ = 0;
};
