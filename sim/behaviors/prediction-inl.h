// `prediction`: steering to where the target will be if it keeps its velocity.

/// The pull eases off this near the point, where it would otherwise flip from step to step.
constexpr float kPredictionEaseM = 0.5F;

HWY_INLINE Vec to_predicted_point(const Block& self, Vec to_target) {
  const Vec target_velocity = self.target_velocity();
  const Float closing_speed =
      length(load(self.step.crowd.velocity, self.at)) + length(target_velocity);
  const Float time =
      self.profile[self.profiles.look_ahead] +
      self.profile[self.profiles.distance_factor] * length(to_target) / max(closing_speed, 1.F);
  return to_target +
         clamp_length(target_velocity * time, self.profile[self.profiles.look_ahead_cap]);
}

HWY_INLINE Vec intercept(const Block& self, Vec to_point) {
  const Float speed = self.profile[self.profiles.prediction_weight] * self.max_speed;
  return to_point * (speed / max(length(to_point), kPredictionEaseM));
}
