#include "sim/behaviors/pressing.h"

#include <bit>

#include "sim/behaviors/plan_turns.h"
#include "sim/behaviors/waking.h"
#include "sim/state/agent.h"

namespace hordewire {
namespace {

constexpr float kChecksPerSecond = 1.8F;
constexpr uint32_t kRoundsOfAHalfRateSleeper = 4;
constexpr float kPressingSpeed = 0.01F;
/// The gap within which a neighbour hems an agent in.
constexpr double kHemsWithinM = 0.6;

void check(const Agent& self, const FlowFieldCache& flow_fields) {
  Crowd& crowd = self.crowd;
  int32_t& word = crowd.passage[self.index];
  const int32_t pressed = passage::kPressed.get(word);
  const bool busy = passage::kPriority.get(word) != 0 || passage::kAside.get(word) != 0;
  if (busy || !crowd.is_informed(self.index) || crowd.stalled[self.index] < kSettleDelaySeconds ||
      !self.step.targets.is_still(self.target_index()) ||
      flow_fields.walls_changed_lately({self.position, self.position})) {
    return passage::kPressed.set(word, 0);
  }
  const bool presses = length(get(crowd.velocity, self.index)) > kPressingSpeed ||
                       length(get(crowd.moved, self.index)) > kPressingSpeed;
  if (pressed + (presses ? 1 : 0) < passage::kGivenUp)
    return passage::kPressed.set(word, pressed + (presses ? 1 : 0));

  const bool stranded = crowd.course_of(self.index) == Course::kStranded;
  int32_t neighbors = 0;
  const double range =
      self.profile.body.radius + self.step.profiles.ordinary_radius() + kHemsWithinM;
  const bool others_get_on = any_near(self, self.position, range, [&](size_t other) {
    ++neighbors;
    return crowd.stalled[other] < kSettleDelaySeconds / 2;
  });
  const int32_t hemmed = (neighbors + (stranded ? 4 : 0)) % (1 << passage::kHemmed.count);
  // While it slides back out of those whom it has pressed, the change is of its own making.
  const bool changed = pressed == passage::kGivenUp && hemmed != passage::kHemmed.get(word) &&
                       get(crowd.moved, self.index) == Vec2{} && can_be_woken(crowd, self.index);
  if (changed) count_waking(crowd, self.index);
  const bool tries_on = others_get_on || changed || (neighbors == 0 && !stranded);
  passage::kPressed.set(word, tries_on ? passage::kGivenUp / 2 : passage::kGivenUp);
  passage::kHemmed.set(word, hemmed);
}

}  // namespace

void stop_futile_pressing(const Step& step, const FlowFieldCache& flow_fields) {
  const Crowd& crowd = step.crowd;
  if (!crowd.passage.allocated()) return;
  // A power of two, which spares a division for each agent.
  const uint32_t mask = std::bit_floor(static_cast<uint32_t>(1 / (kChecksPerSecond * step.dt))) - 1;
  // The turns slip by a step in each round, or they could miss one that presses only as it plans.
  const auto now = static_cast<uint32_t>(step.number + step.number / (mask + 1));
  const uint32_t sleepers_mask = (mask + 1) * kRoundsOfAHalfRateSleeper - 1;
  const PlanTurns turns(step);
  const auto has_turn = [&](size_t i) {
    const uint32_t beat = crowd.id[i] + now;
    const uint32_t dozes =
        traits::kAsleep.get(crowd.traits[i]) & static_cast<int>(turns.is_at_half_rate(i));
    return static_cast<int>((beat & (mask | (-dozes & sleepers_mask))) == 0);
  };
  const auto is_pressing = [&](size_t i) {
    return passage::kPressed.get(crowd.passage[i]) != 0 ||
           (crowd.stalled[i] > kSettleDelaySeconds &&
            std::abs(crowd.velocity.x[i]) + std::abs(crowd.velocity.y[i]) +
                    std::abs(crowd.moved.x[i]) + std::abs(crowd.moved.y[i]) >
                kPressingSpeed);
  };
  // Only those who are held up by a still target begin to press, so most lines have nobody.
  const bool any_is_still = std::ranges::any_of(
      step.targets.active(), [&](uint16_t target) { return step.targets.is_still(target); });
  const auto may_press = [&](size_t i) {
    return static_cast<int>(passage::kPressed.get(crowd.passage[i]) != 0) |
           (static_cast<int>(any_is_still) &
            static_cast<int>(crowd.stalled[i] > kSettleDelaySeconds));
  };
  const auto is_due = [&](size_t i) { return has_turn(i) & may_press(i); };
  for_each_agent(
      step, [](const Profile&) { return true; }, seldom(may_press, is_due),
      [&](const Agent& self) {
        if (is_pressing(self.index)) check(self, flow_fields);
      });
}

}  // namespace hordewire
