#include "sim/behaviors/right_of_way.h"

#include "sim/behaviors/counterflow.h"
#include "sim/behaviors/make_way.h"
#include "sim/behaviors/waking.h"
#include "sim/nav/flow_field_cache.h"
namespace hordewire {
namespace {

/// This is just enough for an agent not to wait for those who stand in the lane.
constexpr double kLanePriority = 0.33;
/// Neighbours decide in different steps. One that got heavy at once would run over the next.
constexpr double kPriorityPerSecond = 0.25;
/// One that works its way out of a niche stops when its priority has worn down to this.
constexpr double kLeastShoulderingPriority = 0.34;

/// Pushing that gets nowhere counts against an agent now and then, so that in the end it stops.
void tire(const Agent& self) {
  constexpr double kPushingForAWakingSeconds = 3;
  const double chance = self.step.dt * FlowFieldCache::kPlanPeriod / kPushingForAWakingSeconds;
  if (self.crowd.stalled[self.index] > kSettleDelaySeconds &&
      noise(self.step.number, self.crowd.id[self.index], 0) < chance) {
    count_waking(self.crowd, self.index);
  }
}

void decide(const Agent& self, bool several_bands) {
  int32_t& word = self.crowd.passage[self.index];
  const int32_t before = word;
  const Course course = self.crowd.course_of(self.index);
  word &= ~(passage::kPriority.mask() | passage::kShoulders.mask() | passage::kAside.mask());
  if (self.crowd.is_informed(self.index) && !self.step.targets.is_still(self.target_index()))
    passage::kWakeCount.set(word, 0);
  if (course == Course::kStranded) {
    if (!stands_aside(self, passage::kAside.get(before) != 0)) return;
    passage::kAside.set(word, true);
    if (length(get(self.crowd.waypoint, self.index) - self.position) > self.profile.body.radius)
      passage::shoulder(word);
    return;
  }
  const double had = 1.0 * passage::kPriority.get(before) / passage::kPriorityScale;
  const double change = kPriorityPerSecond * self.step.dt * FlowFieldCache::kPlanPeriod;
  const double wanted = passage::kFarFromOpenGround.get(word) ? counterflow_priority(self) : 0;
  const double priority = self.crowd.detour_of(self.index) == Detour::kMakingWay
                              ? kLanePriority
                              : std::clamp(wanted, had - 2 * change, had + change);
  passage::kPriority.set(word, priority * passage::kPriorityScale + 0.5);
  if (passage::kAside.get(before) != 0 && priority > kLeastShoulderingPriority) {
    word |= before & (passage::kAside.mask() | passage::kShoulders.mask());
  } else if (several_bands && course != Course::kArriving &&
             (self.crowd.is_informed(self.index) || self.quarry() != quarry::kNone) &&
             can_be_woken(self.crowd, self.index) &&
             shoulders_past_another_band(self, passage::kShoulders.get(before) != 0)) {
    passage::shoulder(word);
    tire(self);
  } else if (wanted > 0) {
    tire(self);
  }
}

}  // namespace

void settle_right_of_way(const Step& step) {
  Crowd& crowd = step.crowd;
  const bool several_bands = has_several_bands(step.profiles);
  const auto is_in_a_party = [&](uint16_t target) {
    return !step.targets.party_of(target).empty();
  };
  if (several_bands || std::ranges::any_of(step.targets.active(), is_in_a_party))
    crowd.enable(crowd.passage);
  if (!crowd.passage.allocated()) return;
  // Of the detours only making way matters here, and that has a bit which going round a crowd
  // lacks.
  constexpr int32_t kBusy = static_cast<int32_t>(Detour::kMakingWay) << passage::kDetour.shift |
                            passage::kFarFromOpenGround.mask() | passage::kShoulders.mask() |
                            passage::kAside.mask() | passage::kPriority.mask();
  const auto is_stranded = [&](size_t i) -> int {
    return traits::kCourse.get(crowd.traits[i]) == int{uint8_t(Course::kStranded)};
  };
  const auto is_due = [&](size_t i) {
    const int held_up = static_cast<int>(crowd.stalled[i] > kMakeWayAfterSeconds) &
                        static_cast<int>(step.is_turn_of(i, 2 * FlowFieldCache::kPlanPeriod));
    return (static_cast<int>(step.is_turn_of(i, FlowFieldCache::kPlanPeriod)) &
            static_cast<int>((crowd.passage[i] & kBusy) != 0)) |
           (held_up & (static_cast<int>(several_bands) | is_stranded(i))) |
           (static_cast<int>(several_bands) &
            static_cast<int>(passage::kWakeCount.get(crowd.passage[i]) != 0) &
            static_cast<int>(step.is_turn_of(i, 2 * FlowFieldCache::kPlanPeriod)));
  };
  // With one band, most lines have nobody who is busy or stranded, which two columns tell.
  const auto may_be_due = [&](size_t i) {
    return static_cast<int>(several_bands) | (crowd.passage[i] & kBusy) | is_stranded(i);
  };
  for_each_agent(
      step, [](const Profile& profile) { return profile.body.solid; }, seldom(may_be_due, is_due),
      [&](const Agent& self) { decide(self, several_bands); },
      {&crowd.position.x, &crowd.position.y, &crowd.waypoint.x, &crowd.waypoint.y, &crowd[kOrder],
       &crowd[kOrderPlace].x, &crowd[kOrderPlace].y});
}

}  // namespace hordewire
