// `out_of_sight`: a lost agent goes the way that its leaders go, or lately went.

HWY_INLINE void add_following(const Block& self, Intent& intent, Blend& blend) {
  const Mask lost = has<traits::kAwareness>(self.traits, Awareness::kLost);
  if (!any(lost)) return;
  const Crowd& crowd = self.step.crowd;
  const auto& parameters = self.profiles.out_of_sight;
  const Float memory = only(lost, load(crowd[kLeadMemory], self.at));
  const Float bias =
      self.profile[parameters.keep_moving] * self.profile[self.profiles.approach.weight];
  const Vec steering =
      load(crowd[kLeadDirection], self.at) * self.profile[parameters.follow_weight] +
      unit(intent.to_target) * bias;
  blend.add("out_of_sight", steering * (memory * self.max_speed));
  intent.follows = memory > 0.F;
}
