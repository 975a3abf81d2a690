// `out_of_sight`: a lost agent goes the way that its leaders go, or lately went.

struct Following {
  Vec velocity;
  Mask follows;
};

HWY_INLINE Following follow_leaders(const Block& self, Vec to_target) {
  const Crowd& crowd = self.step.crowd;
  const Mask lost = has<traits::kAwareness>(self.traits, Awareness::kLost);
  if (!any(lost)) return {zero_vec(), lost};
  const Float memory = only(lost, load(crowd.lead_memory, self.at));
  const Vec steering = load(crowd.lead, self.at) * self.profile[self.profiles.follow_weight] +
                       unit(to_target) * self.profile[self.profiles.keep_moving];
  return {steering * (memory * self.max_speed), memory > 0.F};
}
