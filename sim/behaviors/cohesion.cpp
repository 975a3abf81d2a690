#include "sim/behaviors/cohesion.h"

namespace hordewire {
namespace {

constexpr uint64_t kPeriodSteps = 16;
constexpr size_t kSamplesInRow = 4;
constexpr int32_t kMostRows = 16;
/// Each look moves the result only this far, which hides the noise of sampling.
constexpr double kSmoothing = 0.7;

/// A few evenly spaced agents stand for each row, so the cost does not grow with the density.
void look_round(const Agent& self) {
  const double radius = self.profile.cohesion.radius;
  const Rows::Region region = self.step.rows.region(Rect::around(self.position, radius));
  const int32_t row_stride = 1 + (region.last_row - region.first_row) / kMostRows;
  const bool at_war = self.step.profiles.any_has_enemies();
  Vec2 sum;
  double members = 0;
  for (int32_t row = region.first_row + row_stride / 2; row <= region.last_row; row += row_stride) {
    const auto [first, last] = self.step.rows.run(region, row);
    const double stands_for = std::max(1.0, static_cast<double>(last - first) / kSamplesInRow);
    // No branch, since none could be predicted. Past a short row it reads whoever comes next.
    for (size_t i = 0; i < kSamplesInRow; ++i) {
      const size_t other =
          first + (2 * i + 1) * std::max(last - first, kSamplesInRow) / (2 * kSamplesInRow);
      const Vec2 offset = get(self.crowd.position, other) - self.position;
      const int counts = static_cast<int>(other < last) & static_cast<int>(other != self.index) &
                         static_cast<int>(self.crowd.target_of(other) == self.target_index()) &
                         static_cast<int>(!at_war || self.step.profile_of(other).targeting.team ==
                                                         self.profile.targeting.team) &
                         static_cast<int>(length_sq(offset) <= radius * radius) &
                         static_cast<int>(self.is_level_with(other));
      sum = sum + offset * (counts * stands_for);
      members += counts * stands_for;
    }
  }
  const Vec2 pull = members * radius > 0 ? clamp_length(sum * (2 / (members * radius)), 1) : Vec2{};
  const Vec2 before = get(self.crowd[kPackPull], self.index);
  const Vec2 after = before + (pull - before) * kSmoothing;
  set(self.crowd[kPackPull], self.index, length_sq(after) < 1e-4 ? Vec2{} : after);
}

void find_pack_centres(const Step& step) {
  const auto coheres = [](const Profile& profile) { return profile.cohesion.enabled; };
  if (!step.profiles.any_in_use(coheres)) return;
  Crowd& crowd = step.crowd;
  crowd.enable(crowd[kPackPull]);
  for_each_agent(step, coheres, [&](size_t i) { return step.is_turn_of(i, kPeriodSteps); },
                 look_round,
                 {&crowd.traits, &crowd.position.x, &crowd.position.y, &step.rows.key_column(),
                  &crowd[kPackPull].x, &crowd[kPackPull].y});
}

}  // namespace

constinit const Behavior kCohesion{
    .sense = find_pack_centres,
    .sense_radius = [](const Profile& profile) -> double { return profile.cohesion.radius; }};

}  // namespace hordewire
