// `cohesion`: the pull towards the centre of an agent's pack.

HWY_INLINE Vec cohere(const Block& self) {
  const Columns2<float>& pull = self.step.crowd.cohesion;
  if (!pull.allocated()) return zero_vec();
  return load(pull, self.at) * (self.profile[self.profiles.cohesion_weight] * self.max_speed);
}
