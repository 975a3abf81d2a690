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

bool is_wedged(const Agent& self) {
  const double radius = self.profile.body.radius;
  const double range = radius + self.step.profiles.ordinary_radius();
  return any_near(self, self.position, range, [&](size_t other) {
    const double radii = radius + self.step.profile_of(other).body.radius;
    return length(get(self.crowd.position, other) - self.position) < (1 - kWedgeShare) * radii;
  });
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
