#include "sim/behaviors/cadence.h"

#include "sim/behaviors/braking.h"
#include "sim/behaviors/direct_course.h"

namespace hordewire {
namespace {

constexpr double kHalfRateFromM = 8;

bool is_far_from_goal(const Agent& self) {
  const auto is_far = [&](Vec2 goal) {
    return length_sq(goal - self.position) >= kHalfRateFromM * kHalfRateFromM;
  };
  if (self.target().active)
    return is_far(self.target().anchor) && self.profile.pursues() && !self.target().outline &&
           !self.profile.is_ranged();
  // One that looks out for enemies on its way does so on its turns, and needs them all.
  return !self.is_free_to_fight() && self.crowd.course_of(self.index) != Course::kDirect &&
         is_far(get(self.crowd[kOrderPlace], self.index));
}

/// Those who follow a route side by side crowd together at a waypoint that is out of date, and so
/// reach each door later. Its neighbours in the sort are the nearest agents along its row.
bool walks_in_a_stream(const Agent& self) {
  constexpr double kNeighborsWithinM = 2.5;
  const Crowd& crowd = self.crowd;
  const int32_t before = crowd.position.x[std::max<size_t>(self.index, 1) - 1];
  const int32_t after = crowd.position.x[std::min(self.index + 1, crowd.size() - 1)];
  return crowd.course_of(self.index) == Course::kRouted &&
         std::abs(after - before) < to_units(kNeighborsWithinM);
}

bool has_met_a_jam(const Agent& self) {
  const int32_t word = self.crowd.passage[self.index];
  return passage::kWakeCount.get(word) > 0 || passage::kPriority.get(word) > 0 ||
         self.crowd.detour_of(self.index) == Detour::kMakingWay;
}

}  // namespace

Cadence cadence_of(const Agent& self, const PlanTurns& turns) {
  if (!turns.is_crowd_large() || !minds_walls(self)) return Cadence::kById;
  const bool is_awake = traits::kAsleep.get(self.traits) == 0;
  const bool is_held_up = is_awake && self.crowd.stalled[self.index] > kStalledSeconds;
  // A crowd round a still goal has to come to rest. That takes longer, and leaves deeper overlaps,
  // if those in its jams react late or all at once.
  if (self.is_goal_still() && (is_held_up || (is_awake && has_met_a_jam(self))))
    return Cadence::kById;
  if (is_held_up || (is_awake && walks_in_a_stream(self))) return Cadence::kByStrip;
  const bool is_at_half_rate = self.step.dt <= kSlowStepSeconds && self.quarry() == quarry::kNone &&
                               !self.profile.perceives() && !needs_to_brake(self) &&
                               is_far_from_goal(self);
  return is_at_half_rate ? Cadence::kAtHalfRate : Cadence::kByStrip;
}

}  // namespace hordewire
