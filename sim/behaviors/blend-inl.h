// Adds the behaviours up, as in Reynolds's weighted, truncated sum. Each term is a velocity: the
// behaviour's steering vector times the agent's top speed.

/// Notes the terms of the agent in one lane, for `explain`.
class TermRecorder {
 public:
  HWY_INLINE TermRecorder(const Block& block, size_t lane, Explanation& explanation)
      : lane_(lane),
        position_(get(block.step.crowd.position, block.at + lane)),
        per_speed_(1 / std::max(read(block.max_speed), 1e-9)),
        explanation_(explanation) {}

  HWY_INLINE Vec2 share_of_top_speed(Vec velocity) const { return read(velocity) * per_speed_; }
  HWY_INLINE void add_term(std::string_view name, Vec velocity) const {
    explanation_.terms.push_back({name, share_of_top_speed(velocity)});
  }
  HWY_INLINE void add_point(std::string_view name, Mask present, Vec offset) const {
    if (read(only(present, splat(1.F))) != 0) explanation_.add(name, position_ + read(offset));
  }

 private:
  HWY_INLINE double read(Float value) const {
    std::array<float, kLanes> lanes;
    hn::StoreU(value, kFloats, lanes.data());
    return lanes[lane_];
  }
  HWY_INLINE Vec2 read(Vec v) const { return {read(v.x), read(v.y)}; }

  size_t lane_;
  Vec2 position_;
  double per_speed_;
  Explanation& explanation_;
};

/// The desired velocities of a block of agents. In a real step there is no recorder, and the names
/// compile to nothing.
class Blend {
 public:
  explicit HWY_INLINE Blend(const TermRecorder* recorder = nullptr)
      : sum_(zero_vec()), recorder_(recorder) {}

  HWY_INLINE Vec velocity() const { return sum_; }

  /// `name` is the behaviour's field in `v1::Steering`. The term must be zero in the lanes that the
  /// behaviour does not act on, and may be left out if that is all of them.
  HWY_INLINE void add(std::string_view name, Vec term) {
    sum_ = sum_ + term;
    if (recorder_) recorder_->add_term(name, term);
  }
  HWY_INLINE void clamp(Float max_speed) { sum_ = clamp_length(sum_, max_speed); }
  /// Replaces the sum, for a behaviour that turns it. Its term is the difference.
  HWY_INLINE void replace(std::string_view name, Vec velocity) {
    if (recorder_) recorder_->add_term(name, velocity - sum_);
    sum_ = velocity;
  }
  /// Gives `explain` a point, as its offset from the agent. `name` is a field of
  /// `v1::ExplainResult`.
  HWY_INLINE void mark(std::string_view name, Mask present, Vec offset) const {
    if (recorder_) recorder_->add_point(name, present, offset);
  }

 private:
  Vec sum_;
  const TermRecorder* recorder_;
};
