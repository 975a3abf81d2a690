// What the agents of a block are after. Every behaviour reads it, and a few amend it.

struct Intent {
  /// The agent knows where its target is, and goes for it.
  Mask pursues;
  /// The agent pursues, and the way is clear.
  Mask direct;
  /// The agent pursues with a clear way, and means to end in the band.
  Mask in_band_course;
  /// The agent has a clear way, and is in the band or hardly beyond it.
  Mask near_band;
  /// When the agent is slow it looks along `to_focus`.
  Mask watches;
  Mask predicts;
  /// The agent is lost, and follows others.
  Mask follows;
  Vec to_target;
  Vec to_focus;
  /// The direction from the band's centre towards the agent.
  Vec out;
  /// The next value of `Crowd::slot`.
  Int slot;
  Approach approach;
  /// Falls from 1 to 0 as the agent nears the band. A term that would spoil the ring is scaled by
  /// it.
  Float freedom;
  /// The distance to the agent's slot or waypoint.
  Float goal_distance;
};

HWY_INLINE Intent find_intent(const Block& self) {
  const Mask informed = unless(has<traits::kAwareness>(self.traits, Awareness::kInformed),
                               has<traits::kTarget>(self.traits, Targets::kNone)) |
                        self.has_quarry_from(quarry::kMarch);
  const Mask pursues = informed & self.has_flag(self.profiles.pursues);
  const Mask direct = pursues & self.on_course(Course::kDirect);
  const Mask detours = unless(pursues, direct);
  const Mask approaches = direct & self.has_flag(self.profiles.approach.enabled);
  const Vec to_target = self.to_target();
  const Band band = find_band(self, to_target);

  Intent intent;  // An initialiser would first clear all of it, which is slow.
  intent.pursues = pursues;
  intent.direct = direct;
  intent.in_band_course = approaches;
  intent.near_band = direct & (band.depth < band.width + kLeaveBandM);
  intent.watches =
      informed & self.on_course(Course::kDirect) & self.has_flag(self.profiles.watches);
  intent.predicts = direct & self.has_flag(self.profiles.prediction.enabled);
  intent.follows = hn::FirstN(kFloats, 0);
  intent.to_target = intent.to_focus = to_target;
  intent.out = band.out;
  intent.slot = load(self.step.crowd.slot, self.at);
  intent.approach = approach(self, band, approaches, detours, intent.slot);
  if (HWY_UNLIKELY(self.step.crowd.quarry.allocated() || self.targets.any_blocked))
    intent.approach.velocity = stand_and_fight(self, band, approaches, intent.approach.velocity);
  intent.freedom = away_from_band(band, approaches);
  intent.goal_distance = pick(approaches | detours, intent.approach.distance, band.range);
  return intent;
}

HWY_INLINE void add_approach(const Block& self, const Intent& intent, Blend& blend) {
  blend.add("approach", intent.approach.velocity);
  const Mask has_slot = unless(intent.pursues, self.has_quarry_from(quarry::kMarch)) &
                        self.has_flag(self.profiles.approach.enabled) &
                        self.has_flag(self.profiles.surrounds);
  blend.mark("slot", has_slot, intent.approach.to_place);
}
