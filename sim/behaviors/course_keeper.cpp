#include "sim/behaviors/course_keeper.h"

#include "sim/behaviors/cadence.h"
#include "sim/behaviors/detour.h"
#include "sim/behaviors/direct_course.h"
#include "sim/behaviors/field_keys.h"

namespace hordewire {
namespace {

constexpr float kWalksFreelySeconds = 0.15F;
constexpr double kFarWaypointM = 3;
constexpr double kFarTargetM = 12;
constexpr double kFarDetourPointM = 1.5;
/// A grid's steps stray up to 45° from the line that they follow.
constexpr double kSameWayCosine = 0.7;

}  // namespace

bool CourseKeeper::strolls() const {
  return navigation_.turns.is_at_half_rate(self_.index) &&
         self_.crowd.stalled[self_.index] < kWalksFreelySeconds;
}

// A half-rate sleeper's waypoint is as good as it was. Its field already leads to the nearest
// target, so one cast says whether there is more to decide.
bool CourseKeeper::needs_full_plan() const {
  if (!navigation_.turns.has_full_turn(self_.index)) return false;
  if (!navigation_.turns.is_at_half_rate(self_.index) || !traits::kAsleep.get(self_.traits) ||
      self_.crowd.course_of(self_.index) != Course::kRouted)
    return true;
  const FlowFieldKey key = FieldKeys::of(self_).for_chase();
  const TieredFlowField* flow = navigation_.find(key).flow;
  const Cell cell = self_.cell();
  return !flow || flow->field.mark(cell) == FlowField::kUnreached ||
         (key.is_to_the_nearest() && flow->field.target_at(cell) != self_.target_index()) ||
         can_walk_to(self_, self_.target());
}

// An agent that is held up weighs detours about twice a second or more, or jams would set.
bool CourseKeeper::weighs_detours() const {
  if (strolls()) return navigation_.turns.has_second_turn(self_.index);
  return navigation_.turns.is_on_beat(
      self_.index, (self_.step.dt > kSlowStepSeconds ? 1 : 2) * FlowFieldCache::kPlanPeriod);
}

bool CourseKeeper::keeps_to_field() const {
  const Target& target = self_.target();
  if (self_.crowd.course_of(self_.index) != Course::kRouted || !target.active) return false;
  if (navigation_.turns.is_at_half_rate(self_.index))
    return cadence_of(self_, navigation_.turns) == Cadence::kAtHalfRate;
  // One that is settling plans in full, so that it is sure of its place before it sleeps.
  return navigation_.turns.is_crowd_large() && self_.step.dt <= kSlowStepSeconds &&
         self_.crowd.stalled[self_.index] <= kSettleDelaySeconds && !target.outline &&
         !self_.profile.is_ranged() &&
         length_sq(target.anchor - self_.position) >= kFarTargetM * kFarTargetM &&
         !navigation_.flow_fields.walls_changed_lately({self_.position, target.anchor});
}

bool CourseKeeper::trusts_way_round_crowd() const {
  return self_.crowd.detour_of(self_.index) == Detour::kRoundCrowd &&
         !navigation_.turns.is_on_beat(self_.index, FlowFieldCache::kFullPlanPeriod) &&
         !walls_changed_near(self_, navigation_.flow_fields);
}

bool CourseKeeper::keeps_detour() {
  const Detour detour = self_.crowd.detour_of(self_.index);
  if (!self_.target().active || weighs_detours() || detour == Detour::kNone ||
      detour == Detour::kToClearShot || walls_changed_near(self_, navigation_.flow_fields)) {
    return false;
  }
  const Vec2 waypoint = get(self_.crowd.waypoint, self_.index);
  if (length_sq(waypoint - self_.position) < kFarDetourPointM * kFarDetourPointM)
    return detour == Detour::kRoundCrowd &&
           go_on_round_crowd(self_, navigation_, FieldKeys::of(self_).for_chase());
  navigation_.demands.push_back({FieldKeys::of(self_).for_chase(), self_.cell(), false});
  return true;
}

/// Whether it is at rest, and nothing that its last plan went by has changed since.
bool CourseKeeper::stands_as_planned() const {
  constexpr double kRestingSpeed = 0.05;
  const Crowd& crowd = self_.crowd;
  const Course course = crowd.course_of(self_.index);
  return (course == Course::kDirect || course == Course::kRouted) &&
         crowd.stalled[self_.index] > kSettleDelaySeconds + kSettleRampSeconds &&
         length_sq(get(crowd.moved, self_.index)) < kRestingSpeed * kRestingSpeed &&
         self_.step.targets.is_still(self_.target_index()) &&
         !navigation_.flow_fields.walls_changed_lately({self_.position, self_.target().anchor});
}

bool CourseKeeper::keeps_plain_course() {
  const Course course = self_.crowd.course_of(self_.index);
  const Vec2 to_target = self_.target().anchor - self_.position;
  if (!self_.target().active || length_sq(to_target) < kFarTargetM * kFarTargetM) return false;
  if (!navigation_.turns.has_full_turn(self_.index) && stands_as_planned()) {
    if (course == Course::kRouted)
      navigation_.demands.push_back({FieldKeys::of(self_).for_chase(), self_.cell(), false});
    return true;
  }
  if (course == Course::kDirect) {
    // The way was clear at its last full plan, and its place in the band lies only a little aside.
    const Vec2 next = self_.position + clamp_length(to_target, kFarWaypointM);
    return !self_.profile.orbit.enabled && self_.crowd.stalled[self_.index] < kStalledSeconds &&
           !navigation_.flow_fields.walls_changed_lately({self_.position, self_.target().anchor}) &&
           self_.level.walkable(self_.position, next, self_.profile.body.radius);
  }
  return keeps_route(FieldKeys::of(self_).for_chase());
}

bool CourseKeeper::keeps_way_to_place(FlowFieldKey key) {
  if (!minds_walls(self_) || self_.crowd.detour_of(self_.index) != Detour::kNone ||
      navigation_.turns.has_full_turn(self_.index))
    return false;
  if (self_.crowd.course_of(self_.index) != Course::kArriving) return keeps_route(key);
  const Vec2 waypoint = get(self_.crowd.waypoint, self_.index);
  const Vec2 way = waypoint - self_.position;
  return length(way) > kFarTargetM && self_.crowd.stalled[self_.index] < kStalledSeconds &&
         !navigation_.flow_fields.walls_changed_lately({self_.position, waypoint}) &&
         self_.level.walkable(self_.position, self_.position + clamp_length(way, kFarWaypointM),
                              self_.profile.body.radius);
}

bool CourseKeeper::keeps_route(FlowFieldKey key) {
  const Vec2 waypoint = get(self_.crowd.waypoint, self_.index);
  const Vec2 way = waypoint - self_.position;
  const double far_m = strolls() ? kFarWaypointM / 2 : kFarWaypointM;
  if (self_.crowd.course_of(self_.index) != Course::kRouted || length_sq(way) < far_m * far_m ||
      passage::kRunOut.get(self_.crowd.passage[self_.index]) != 0) {
    return false;
  }
  const TieredFlowField* flow = navigation_.find(key).flow;
  if (!flow || navigation_.flow_fields.walls_changed_lately({self_.position, waypoint}))
    return false;
  std::array<Cell, 5> ahead;
  flow->field.trace(self_.cell(), ahead);
  const Vec2 lead{1.0 * ahead.back().x - ahead[0].x, 1.0 * ahead.back().y - ahead[0].y};
  if (dot(lead, way) <= kSameWayCosine * std::sqrt(length_sq(lead) * length_sq(way))) return false;
  navigation_.demands.push_back({key, ahead[0], false});
  return true;
}

}  // namespace hordewire
