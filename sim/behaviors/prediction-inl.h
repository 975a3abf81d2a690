// `prediction`: steering to where the target will be if it keeps its velocity.

/// The pull eases off this near the point, where it would otherwise flip from step to step.
constexpr float kPredictionEaseM = 0.5F;

HWY_INLINE Vec to_predicted_point(const Block& self, Vec to_target) {
  const Vec target_velocity = self.target_velocity();
  const Float closing_speed =
      length(load(self.step.crowd.velocity, self.at)) + length(target_velocity);
  const Float time = self.profile[self.profiles.prediction.look_ahead_time] +
                     self.profile[self.profiles.prediction.distance_factor] * length(to_target) /
                         max(closing_speed, 1.F);
  const Float cap = self.profile[self.profiles.prediction.max_look_ahead_distance];
  return to_target + clamp_length(target_velocity * time, pick(cap > 0.F, cap, splat(1e9F)));
}

HWY_INLINE Vec intercept(const Block& self, Vec to_point) {
  const Float speed = self.profile[self.profiles.prediction.weight] * self.max_speed;
  return to_point * (speed / max(length(to_point), kPredictionEaseM));
}

HWY_INLINE void add_prediction(const Block& self, Intent& intent, Blend& blend) {
  if (!any(intent.predicts)) return;
  intent.to_focus =
      pick(intent.predicts, to_predicted_point(self, intent.to_target), intent.to_target);
  blend.add("prediction", only(intent.predicts, intercept(self, intent.to_focus) * intent.freedom));
  blend.mark("predicted_point", intent.predicts, intent.to_focus);
}
