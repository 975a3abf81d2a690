// An agent that perceives or patrols cannot wait for its turn to plan, but in most steps nothing
// has happened to it. These say which may have news. In doubt, they have.

/// Whether `is_lost` or `watch` may change anything.
HWY_INLINE Mask has_news_of_target(const Block& self) {
  const ProfileTable& profiles = self.profiles;
  const Float distance =
      length(offset(self.position, {self.target[self.targets.x], self.target[self.targets.y]}));
  const Float doubt = self.target[self.targets.distance_doubt];
  const Mask lost = has<traits::kAwareness>(self.traits, Awareness::kLost);
  const Float beyond = distance - self.profile[profiles.out_of_sight.sight_distance];
  Mask news = self.has_flag(profiles.out_of_sight.enabled) & (pick(lost, beyond, -beyond) < doubt);
  if (const Mask looks = self.has_flag(profiles.line_of_sight.enabled); any(looks)) {
    const Mask too_far = has<traits::kAwareness>(self.traits, Awareness::kHidden) &
                         (distance - self.profile[profiles.line_of_sight.max_distance] > doubt);
    const Mask searches = load(self.step.crowd[kSearchSecondsLeft], self.at) > 0.F;
    news = news | (looks & (searches | ~(lost | too_far)));
  }
  return unless(news, has<traits::kTarget>(self.traits, Targets::kNone));
}

/// Whether the agent has found a leader, or forgotten its last.
HWY_INLINE Mask has_news_of_leaders(const Block& self) {
  const Column<float>& memory = self.step.crowd[kLeadMemory];
  if (!memory.allocated()) return hn::FirstN(kFloats, 0);
  const Mask is_led =
      has<traits::kAwareness>(self.traits, Awareness::kLost) & (load(memory, self.at) > 0.F);
  return hn::Xor(is_led, self.in_state(AgentState::kFollowing));
}

/// Whether an agent with a patrol is neither drawn away from it, nor simply walking along a leg.
HWY_INLINE Mask has_news_of_patrol(const Block& self, Int handle) {
  const Crowd& crowd = self.step.crowd;
  const Mask chases = unless(has<traits::kAwareness>(self.traits, Awareness::kInformed),
                             has<traits::kTarget>(self.traits, Targets::kNone)) &
                      self.has_flag(self.profiles.pursues);
  Float near = max(patrol_speed(self, handle) * self.step.dt,
                   static_cast<float>(std::max(kPassWithinM, kWaypointReachedM)));
  if (crowd[kPatrolOffset].allocated()) {
    // A group that has closed up passes a point sooner, by up to the length of the agent's offset.
    // The sum is no less than that length, and needs no root.
    const Vec place = load(crowd[kPatrolOffset], self.at);
    near = near + (hn::Abs(place.x) + hn::Abs(place.y)) * static_cast<float>(1 + kGroupSlack);
  }
  const Vec way = offset(self.position, load(crowd.waypoint, self.at));
  const Mask stops = (dot(way, way) < near * near) | self.on_course(Course::kDirect) |
                     (load(crowd.stalled, self.at) > kSettleDelaySeconds);
  return ~(chases | self.in_state(AgentState::kFollowing) |
           unless(self.in_state(AgentState::kPatrolling), stops));
}

/// Its turn is news too, since it must not doze through any.
HWY_INLINE Mask has_news(const Block& self, Mask has_turn) {
  const Crowd& crowd = self.step.crowd;
  Mask minds = self.has_flag(self.profiles.out_of_sight.enabled) |
               self.has_flag(self.profiles.line_of_sight.enabled);
  Mask news = any(minds) ? has_news_of_target(self) | has_news_of_leaders(self) : minds;
  if (crowd[kPatrol].allocated()) {
    const Int handle = load(crowd[kPatrol], self.at);
    const Mask patrols = less(splat(0), handle);
    minds = minds | patrols;
    if (any(patrols)) news = news | (patrols & has_news_of_patrol(self, handle));
  }
  if (crowd[kOrder].allocated()) news = news | ~equal(load(crowd[kOrder], self.at), splat(0));
  return minds & (news | has_turn | self.has_quarry_from(quarry::kMarch));
}

HWY_INLINE void flag_news(const Agenda& agenda, size_t first, LineFlags& flags) {
  const Step& step = agenda.step;
  LineFlags turns;
  for (size_t i = 0; i < turns.size(); ++i) turns[i] = agenda.has_turn(first + i);
  for (size_t i = 0; i < flags.size() && first + i < step.crowd.size(); i += kLanes) {
    const Int before = hn::LoadU(kInts, &flags[i]);
    const Mask news = has_news(Block(step, first + i), less(splat(0), hn::LoadU(kInts, &turns[i])));
    hn::StoreU(pick(news, splat(1), before), kInts, &flags[i]);
  }
}
