#include "sim/behaviors/cohesion.h"

#include "sim/behaviors/agent.h"

namespace hordewire {
namespace {

constexpr uint64_t kPeriodSteps = 16;
constexpr size_t kSamplesInRow = 4;
constexpr int32_t kMostRows = 16;
/// Each look moves the result only this far, which hides the noise of sampling.
constexpr double kSmoothing = 0.7;

/// A few evenly spaced agents stand for each row, so the cost does not grow with the density.
void look_round(const Agent& self, Rows::Hints& hints) {
  const double radius = self.profile.cohesion.radius;
  const Rows::Window window = self.step.rows.window(Rect::around(self.position, radius));
  const int32_t row_stride = 1 + (window.last_row - window.first_row) / kMostRows;
  Vec2 sum;
  double members = 0;
  for (int32_t row = window.first_row + row_stride / 2; row <= window.last_row; row += row_stride) {
    const auto [first, last] = self.step.rows.run(window, row, hints);
    const size_t samples = std::min(last - first, kSamplesInRow);
    for (size_t i = 0; i < samples; ++i) {
      const size_t other =
          first + (last - first > samples ? (2 * i + 1) * (last - first) / (2 * kSamplesInRow) : i);
      const Vec2 offset = get(self.crowd.position, other) - self.position;
      if (other == self.index || self.crowd.target_of(other) != self.target_index()) continue;
      if (length_sq(offset) > radius * radius) continue;
      const double stands_for = static_cast<double>(last - first) / static_cast<double>(samples);
      sum = sum + offset * stands_for;
      members += stands_for;
    }
  }
  const Vec2 pull = members * radius > 0 ? clamp_length(sum * (2 / (members * radius)), 1) : Vec2{};
  const Vec2 before = get(self.crowd.cohesion, self.index);
  const Vec2 after = before + (pull - before) * kSmoothing;
  set(self.crowd.cohesion, self.index, length_sq(after) < 1e-4 ? Vec2{} : after);
}

}  // namespace

void find_pack_centres(const Step& step) {
  const auto coheres = [](const Profile& profile) { return profile.cohesion.enabled; };
  if (!step.profiles.any_in_use(coheres)) return;
  step.crowd.enable(step.crowd.cohesion);
  for_each_agent(
      step, coheres, [&](size_t i) { return step.is_turn_of(i, kPeriodSteps); },
      [hints = Rows::Hints()](const Agent& agent) mutable { look_round(agent, hints); });
}

}  // namespace hordewire
