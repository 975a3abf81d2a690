// `cohesion`: the pull towards the centre of an agent's pack.

HWY_INLINE void add_cohesion(const Block& self, const Intent& intent, Blend& blend) {
  const Columns2<float>& pull = self.step.crowd[kPackPull];
  if (!pull.allocated()) return;
  const Vec velocity =
      load(pull, self.at) * (self.profile[self.profiles.cohesion.weight] * self.max_speed);
  // On a route, the pull of a pack that is still behind the wall would hold its leaders back.
  blend.add("cohesion", only(self.on_course(Course::kDirect), velocity * intent.freedom));
}
