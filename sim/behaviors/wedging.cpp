#include "sim/behaviors/wedging.h"

#include "sim/behaviors/waking.h"
#include "sim/state/agent.h"

namespace hordewire {
namespace {

constexpr uint32_t kWedgeCheckSteps = 64;
/// An overlap is a wedge if it is this share of the two radii, and opens slower than this.
constexpr double kWedgeShare = 0.05;
constexpr float kWedgeSpeed = 0.01F;
constexpr float kTouchesWallM = 0.05F;
/// This priority wears off within about a second.
constexpr double kWorkingLoosePriority = 0.75;
/// A body in a niche has at most this many others within twice the distance at which they touch.
constexpr int kMostRoundANiche = 6;
/// Outside a niche, an overlap has to be this share of the two radii.
constexpr double kDeepWedgeShare = 0.08;

bool overlaps_by(const Agent& self, double share) {
  const double radius = self.profile.body.radius;
  const double range = radius + self.step.profiles.ordinary_radius();
  return any_near(self, self.position, range, [&](size_t other) {
    const double radii = radius + self.step.profile_of(other).body.radius;
    return length(get(self.crowd.position, other) - self.position) < (1 - share) * radii;
  });
}

/// A squeeze in a packed street opens by itself towards the back, and shouldering would carry it on
/// to the front. So outside a niche only a deep overlap counts, once all round it have stopped.
bool is_wedged(const Agent& self) {
  if (!overlaps_by(self, kWedgeShare)) return false;
  const double range = 2 * (self.profile.body.radius + self.step.profiles.ordinary_radius());
  int others = 0;
  bool any_move = false;
  any_near(self, self.position, range, [&](size_t other) {
    ++others;
    any_move |= get(self.crowd.moved, other) != Vec2{};
    return false;
  });
  return others <= kMostRoundANiche || (!any_move && overlaps_by(self, kDeepWedgeShare));
}

void work_loose(const Agent& self) {
  if (self.crowd.course_of(self.index) == Course::kStranded || !is_wedged(self) ||
      !wake(self.crowd, self.index)) {
    return;
  }
  int32_t& word = self.crowd.passage[self.index];
  passage::kAside.set(word, true);
  passage::kShoulders.set(word, true);
  passage::kPriority.set(word, kWorkingLoosePriority * passage::kPriorityScale);
}

}  // namespace

void free_the_wedged(const Step& step) {
  const Crowd& crowd = step.crowd;
  if (!crowd.passage.allocated() || !crowd.wall_clearance.allocated()) return;
  if (step.number % kWedgeCheckSteps != 0) return;
  const auto is_due = [&](size_t i) {
    return static_cast<int>(crowd.stalled[i] > kSettleDelaySeconds + kSettleRampSeconds) &
           static_cast<int>(std::abs(crowd.moved.x[i]) + std::abs(crowd.moved.y[i]) < kWedgeSpeed) &
           static_cast<int>(crowd.wall_clearance[i] <
                            step.profiles.table().body.radius[crowd.profile_of(i)] + kTouchesWallM);
  };
  for_each_agent(
      step, [](const Profile& profile) { return profile.body.solid; }, is_due, work_loose);
}

}  // namespace hordewire
