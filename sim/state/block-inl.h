// A vector's worth of agents, and their profiles' and targets' values.

/// Reads tables by a different index in each lane. A hardware gather is the last resort, since it
/// takes ten times as long as the other ways.
class Lookup {
 public:
  HWY_INLINE Lookup(Int index, size_t table_size) : index_(index), first_(hn::GetLane(index)) {
    is_first_ = equal(index, splat(first_));
    if (table_size <= kLanes) {
      way_ = all(is_first_) ? Way::kUniform : Way::kShuffle;
      return;
    }
    // Agents that are side by side seldom have more than two values between them. One value is
    // taken for two, since a branch between those cases could not be predicted.
    second_ = highest(only(~is_first_, index));
    way_ = all(is_first_ | equal(index, splat(second_))) ? Way::kPair : Way::kGather;
  }

  bool uniform() const { return way_ == Way::kUniform; }
  int32_t first() const { return first_; }
  HWY_INLINE Int index() const { return index_; }

  // Copied into each of its uses, a sanitizer's checks would take minutes to compile.
  template <class Table>
#ifdef __SANITIZE_ADDRESS__
  HWY_NOINLINE
#else
  HWY_INLINE
#endif
      auto operator[](const Table& table) const {
    const hn::ScalableTag<typename Table::value_type> tag;
    if (HWY_LIKELY(way_ == Way::kUniform)) return hn::Set(tag, table[first_]);
    if (way_ == Way::kPair)
      return pick(is_first_, hn::Set(tag, table[first_]), hn::Set(tag, table[second_]));
    if (way_ == Way::kGather) return hn::GatherIndex(tag, table.data(), index_);
    return hn::TableLookupLanes(hn::LoadU(tag, table.data()), hn::IndicesFromVec(tag, index_));
  }

 private:
  enum class Way : uint8_t { kUniform, kShuffle, kPair, kGather };

  Int index_;
  Mask is_first_;
  int32_t first_;
  int32_t second_ = 0;
  Way way_;
};

/// The agents from index `at`, one to a lane. Lanes past the end of the crowd hold a harmless
/// agent, and what is computed for them is never read.
struct Block {
  HWY_INLINE Block(const Step& of, size_t first)
      : step(of),
        profiles(of.profiles.table()),
        targets(of.target_table),
        at(static_cast<int32_t>(first)),
        live(hn::FirstN(kFloats, std::min<size_t>(of.crowd.size() - first, kLanes))),
        traits(load(of.crowd.traits, at)),
        profile(find_profiles(), profiles.size),
        target(get<traits::kTarget>(traits), targets.size),
        position(load(of.crowd.position, at)),
        agent_hash(hash(hn::Xor(load(of.crowd.id, at), splat(static_cast<int32_t>(of.seed))))),
        speed_scale(find_speed_scale()),
        max_speed(profile[profiles.movement.max_speed] * speed_scale) {}

  /// Lanes past the end take the first lane's profile. Their own may be one that nobody has, whose
  /// behaviours have no columns.
  HWY_INLINE Int find_profiles() const {
    const Int own = get<traits::kProfile>(traits);
    if (HWY_LIKELY(static_cast<size_t>(at + kLanes) <= step.crowd.size())) return own;
    return pick(live, own, splat(hn::GetLane(own)));
  }
  HWY_INLINE Float find_speed_scale() const {
    const Crowd& crowd = step.crowd;
    Float scale =
        profile[profiles.movement.speed_variation] * signed_noise<Bits{0, 12}>(agent_hash) + 1.F;
    if (crowd.speed_scale_offset.allocated())
      scale = scale * (load(crowd.speed_scale_offset, at) + 1.F);
    if (HWY_UNLIKELY(crowd[kZoneSpeedOffset].allocated()))
      scale = scale * (load(crowd[kZoneSpeedOffset], at) + 1.F);
    if (!crowd.action.allocated()) return scale;
    const Int word = load(crowd.action, at);
    const Float busy =
        only(~has<action::kPhase>(word, Action::kStunned), profile[profiles.strike_speed]);
    return pick(has<action::kPhase>(word, Action::kNone), scale, scale * busy);
  }

  HWY_INLINE Mask in_state(AgentState state) const { return has<traits::kState>(traits, state); }
  HWY_INLINE Mask on_course(Course course) const { return has<traits::kCourse>(traits, course); }
  HWY_INLINE Mask has_flag(const ProfileTable::Values& flags) const { return profile[flags] > 0.F; }
  HWY_INLINE Mask has_quarry_from(int32_t least) const {
    const Column<int32_t>& column = step.crowd.quarry;
    return HWY_UNLIKELY(column.allocated()) ? less(splat(least - 1), load(column, at))
                                            : hn::FirstN(kFloats, 0);
  }
  /// Whether the agent goes for the point at its waypoint, as it otherwise would for its target.
  HWY_INLINE Mask has_aim() const { return has_quarry_from(quarry::kBarricade); }
  HWY_INLINE Vec to_target() const {
    const Vec to_body = offset(position, {target[targets.x], target[targets.y]});
    if (HWY_LIKELY(!step.crowd.quarry.allocated())) return to_body;
    return pick(has_aim(), offset(position, load(step.crowd.waypoint, at)), to_body);
  }
  HWY_INLINE Vec target_velocity() const {
    const Vec of_body{target[targets.velocity_x], target[targets.velocity_y]};
    if (HWY_LIKELY(!step.crowd.quarry.allocated())) return of_body;
    const Vec of_enemy =
        only(has_quarry_from(quarry::kFirstAgent), load(step.scratch.quarry_velocity, at));
    return pick(has_aim(), of_enemy, of_body);
  }
  /// A short vector of the agent's own, for parting things that are on the very same point.
  HWY_INLINE Vec tie_break() const {
    return {signed_noise<Bits{12, 10}>(agent_hash), signed_noise<Bits{22, 10}>(agent_hash)};
  }

  const Step& step;
  const ProfileTable& profiles;
  const TargetTable& targets;
  int32_t at;
  Mask live;
  Int traits;
  Lookup profile;
  Lookup target;
  Point position;
  Int agent_hash;
  /// The agent's own variation, a backend's scale, a zone's, and a strike or a stun, all multiplied
  /// together.
  Float speed_scale;
  Float max_speed;
};

HWY_INLINE Float settled_share(Float stalled_seconds) {
  return sat((stalled_seconds - kSettleDelaySeconds) * (1 / kSettleRampSeconds));
}
