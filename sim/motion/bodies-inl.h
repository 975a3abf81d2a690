// How bodies share the ground: by queueing, as in speed-headway models, and not by pressure. An
// agent yields to whoever is in front of it; without that a large crowd crushes its own middle,
// whatever pushes it apart.

/// Nobody waits for a body so much lighter that it would take over three quarters of a shove.
constexpr float kIgnoredShare = 0.25F;
// An agent closes up on its leader to this gap, over this time.
constexpr float kQueueGapM = 0.1F;
constexpr float kHeadwaySeconds = 0.15F;
// The weight of a neighbour's speed limit, without and with right of way.
constexpr float kYield = 12;
constexpr float kCourtesy = 3;
/// A leader inside this cone blocks the way.
constexpr float kAheadCosine = 0.3F;
constexpr float kDodge = 1.6F;
/// A bias that makes both parties to a dodge choose alike.
constexpr float kKeepRight = 0.3F;
constexpr float kCreepSpeed = 0.1F;
/// A leader allows this much less than no speed once the agent is 10 cm into it. The agent may go
/// forwards at a multiple of what it is allowed beyond that.
constexpr float kSunkSpeed = 1.3F;
constexpr float kSinkingSpeedGain = 3;
constexpr float kUnlimited = 1e9F;

/// An agent, as far as meeting its neighbours goes.
struct Walker {
  /// The velocity that it would take on open ground.
  Vec course;
  Vec heading;
  Float per_max_speed;
  Float half_less_log_mass;
  Float sense;
  /// The speed at which it shrinks from a touching neighbour, and how that falls with the gap.
  Float shyness;
  Float shyness_per_m;
  /// How much faster than behind a leader it may walk into somebody whom it does not yield to.
  Float nudge;
};

/// What the neighbours add up to.
struct Sums {
  /// The way out of overlaps.
  Vec push;
  /// The velocity that minimises |v - course|² + Σ weight × (v·n - allowed)² solves
  /// [xx xy; xy yy] v = course + pull.
  Vec pull;
  Float xx;
  Float xy;
  Float yy;
  /// How far to its left it should step, to pass those that it will not wait for.
  Float dodge;
  /// How much more space there is on the agent's left than on its right.
  Float space_left;
  /// The fastest that its leaders allow.
  Float free_speed;
};

HWY_INLINE Sums no_neighbors() {
  const Float zero = splat(0.F);
  const Float one = splat(1.F);
  return {zero_vec(), zero_vec(), one, zero, one, zero, zero, splat(kUnlimited)};
}

/// Which way a contact lies, and how many metres are between the two bodies.
struct Bearing {
  Vec normal;
  Float gap;
  int32_t shift;
};

HWY_INLINE Bearing bearing_of(const Contact& contact) {
  const Float distance = length(contact.offset);
  return {contact.offset * (1.F / distance), distance * (1.F / kUnitsPerMeter) - contact.radii,
          contact.shift};
}

/// `kNudges` may be false if no lane has a limit on its nudge, which spares every contact some
/// work.
template <bool kNudges>
HWY_INLINE void meet(const Block& block, const Walker& self, Bearing bearing, Sums& sums) {
  const int32_t other = block.at + bearing.shift;
  const Vec n = bearing.normal;
  const Float gap = bearing.gap;
  const Float log_mass = peek(block.step.scratch.log_mass, other);
  const Float share = only(gap < self.sense, sat(self.half_less_log_mass + log_mass));
  sums.push = sums.push + n * (min(gap, 0.F) * share);

  const Vec its_heading = peek(block.step.scratch.heading, other);
  const Float ahead = dot(n, self.heading);
  const Mask same_way = dot(self.heading, its_heading) > 0.F;
  // Waiting for one who is oncoming or idle would deadlock, so the agent passes it.
  const Float on_the_right = cross(n, self.heading);
  const Float side = on_the_right - kKeepRight;
  sums.space_left = sums.space_left + on_the_right * share;
  sums.dodge = sums.dodge + hn::CopySignToAbs(only(~same_way, max(ahead, 0.F) * share), side);

  // Right of way goes to whichever is in front along the pair's mean heading. That needs no
  // target, yet of two that head for one point it picks the nearer, so a siege has no cycles.
  const Mask is_idle = hn::Eq(hn::Or(its_heading.x, its_heading.y), splat(0.F));
  const Mask counts = unless(share > kIgnoredShare, is_idle);
  const Mask yields = same_way & (dot(n, its_heading) + ahead > 0.F);
  const Float allowed = max(dot(peek(block.step.crowd.moved, other), n), 0.F) +
                        (gap - kQueueGapM) * (1 / kHeadwaySeconds);
  const Float excess = sat((dot(self.course, n) - allowed) * self.per_max_speed);
  const Float weight = only(counts, excess * pick(yields, splat(kYield), splat(kCourtesy)));
  const Vec weighted = n * weight;
  sums.xx = sums.xx + weighted.x * n.x;
  sums.xy = sums.xy + weighted.x * n.y;
  sums.yy = sums.yy + weighted.y * n.y;
  const Float shrink = max(self.shyness - gap * self.shyness_per_m, 0.F) * share;
  sums.pull = sums.pull + n * (weight * allowed - shrink);
  const Mask blocks = counts & (ahead > kAheadCosine);
  const Float limit = kNudges ? pick(yields, allowed, allowed + self.nudge) : allowed;
  sums.free_speed =
      min(sums.free_speed, pick(kNudges ? blocks : blocks & yields, limit, splat(kUnlimited)));
}

/// Each bearing is taken a turn early, so that nothing waits for its root and its division.
template <bool kNudges>
HWY_INLINE void meet_all(const Block& block, const Walker& self, std::span<const Contact> contacts,
                         Sums& sums) {
  if (contacts.empty()) return;
  Bearing next = bearing_of(contacts.front());
  for (size_t i = 1; i <= contacts.size(); ++i) {
    const Bearing bearing = next;
    next = bearing_of(contacts[std::min(i, contacts.size() - 1)]);
    meet<kNudges>(block, self, bearing, sums);
  }
}

/// A settled agent only steps straight into open space, which brings a pressed crowd to a dead
/// stop.
HWY_INLINE Vec choose_velocity(const Walker& self, const Sums& sums, Vec desired_velocity,
                               Float desired_speed, Float settled, Float max_speed) {
  const Vec b =
      self.course + sums.pull + left_of(self.heading) * (sums.dodge * kDodge * desired_speed);
  const Vec adjugate_b{sums.yy * b.x - sums.xy * b.y, sums.xx * b.y - sums.xy * b.x};
  Vec solved = adjugate_b * (1.F / (sums.xx * sums.yy - sums.xy * sums.xy));
  // The solution slides round a leader. Where a wall forbids that, it would sink into the leader.
  const Float fastest = max((sums.free_speed + kSunkSpeed) * kSinkingSpeedGain, 0.F);
  const Float too_fast = dot(solved, self.heading) - fastest;
  if (HWY_UNLIKELY(any(too_fast > 0.F)))
    solved = solved - only(too_fast > 0.F, self.heading * too_fast);
  const Vec steered = clamp_length(solved, max_speed);
  if (!any(settled > 0.F)) return steered;
  const Float creep =
      only(sums.free_speed > kCreepSpeed, min(sums.free_speed / max(desired_speed, 1e-6F), 1.F));
  return steered * (1.F - settled) + desired_velocity * (creep * settled);
}
