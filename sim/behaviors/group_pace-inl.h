// How fast an agent walks its patrol.

HWY_INLINE Float patrol_speed(const Block& self, Int handle) {
  const Patrols& patrols = self.step.patrols;
  return Lookup(handle, patrols.all().size())[patrols.speeds()];
}

/// One that is ahead of its group slows down, and one that is behind hurries.
HWY_INLINE Float patrol_pace(const Block& self) {
  // A lead of up to the first of these changes nothing, and the second beyond that halves the pace.
  constexpr float kHarmlessLeadM = 0.5F;
  constexpr float kHalvingLeadM = 5;
  constexpr float kSlowestPace = 0.4F;
  constexpr float kFastestPace = 1.25F;
  const Crowd& crowd = self.step.crowd;
  if (!crowd[kPatrol].allocated()) return splat(0.F);
  const Float speed = patrol_speed(self, load(crowd[kPatrol], self.at));
  if (!crowd[kPatrolLead].allocated()) return speed;
  const Float lead = load(crowd[kPatrolLead], self.at);
  const Float excess = lead - min(max(lead, -kHarmlessLeadM), kHarmlessLeadM);
  return speed * min(max(1.F - excess / splat(2 * kHalvingLeadM), kSlowestPace), kFastestPace);
}
