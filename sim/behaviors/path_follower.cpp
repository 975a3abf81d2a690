#include "sim/behaviors/path_follower.h"

#include "sim/behaviors/braking.h"
#include "sim/behaviors/cadence.h"
#include "sim/behaviors/link_use.h"
#include "sim/behaviors/orbit.h"
#include "sim/behaviors/ranged.h"
#include "sim/behaviors/target_choice.h"
#include "sim/behaviors/waking.h"

namespace hordewire {
namespace {

/// One at rest must find the same waypoint at either rate. Its rate depends on whether it sleeps,
/// and a new waypoint wakes it, so it would otherwise change between the two for ever.
bool takes_quick_waypoint(const Agent& self, const PlanTurns& turns) {
  return turns.is_at_half_rate(self.index) &&
         !(self.crowd.stalled[self.index] > kSettleDelaySeconds && self.is_goal_still());
}

}  // namespace

void PathFollower::plan_chase(uint16_t wanted) {
  if (self_.target().outline) return plan_siege(wanted);
  if (!minds_walls(self_)) {
    traits::kSlotBlocked.set(self_.traits, false);
    if (self_.profile.orbit.enabled) fit_orbit(self_, false);
    return clear_course();
  }
  const Detour before = begin_plan();
  const bool aside = passage::kAside.get(self_.crowd.passage[self_.index]) != 0;
  const Vec2 spot = get(self_.crowd.waypoint, self_.index);
  const bool had_a_shot = self_.crowd.course_of(self_.index) == Course::kDirect;
  plan_plain_chase(wanted);
  if (self_.quarry() != quarry::kNone) return;
  const Course course = self_.crowd.course_of(self_.index);
  if (aside && course == Course::kStranded) return head_for(spot, course);
  if (self_.profile.is_ranged()) {
    // One that keeps losing its spot, or its shot, would never rest.
    const bool sets_out = self_.crowd.detour_of(self_.index) == Detour::kToClearShot &&
                          before != Detour::kToClearShot;
    if (sets_out || (had_a_shot && course == Course::kRouted))
      count_waking(self_.crowd, self_.index);
    if (!self_.step.targets.is_still(wanted))
      passage::kWakeCount.set(self_.crowd.passage[self_.index], 0);
  }
  // The fields lead up to the target, which is no guide for one that only needs to see it.
  const bool only_aims = self_.crowd.detour_of(self_.index) == Detour::kToClearShot ||
                         (course == Course::kDirect && self_.profile.is_ranged());
  if (!only_aims) end_plan(chase_key(), before);
}

void PathFollower::plan_plain_chase(uint16_t wanted) {
  const Target& target = self_.step.targets[wanted];
  const bool is_weary = self_.profile.is_ranged() && self_.step.targets.is_still(wanted) &&
                        !can_be_woken(self_.crowd, self_.index);
  // Having tried so often for a better spot, it makes do with any from which it has a shot.
  if (is_weary && wanted == self_.target_index() && has_shot_from_here(self_, target)) {
    self_.crowd.stalled[self_.index] = kSettleDelaySeconds + kSettleRampSeconds;
    return head_for(self_.position, Course::kArriving);
  }
  if (has_clear_way(self_, target)) {
    self_.chase(wanted);
    return target.outline ? follow_chase_field() : go_direct(self_);
  }
  if (const auto spot =
          self_.profile.is_ranged() && !is_weary ? find_firing_spot(self_, target) : std::nullopt) {
    self_.chase(wanted);
    passage::kDetour.set(self_.crowd.passage[self_.index], Detour::kToClearShot);
    head_for(*spot, Course::kRouted);
    if (needs_to_brake(self_)) brake_for_bend(self_, {});
    return;
  }
  // One that is nearer but behind a wall may be further by route, which the field will say.
  if (self_.assigned_target() != Targets::kNone) self_.chase(wanted);
  follow_chase_field();
  const bool switched = self_.target_index() != wanted && self_.quarry() == quarry::kNone;
  if (switched && !self_.target().outline && has_clear_way(self_, self_.target())) go_direct(self_);
}

bool PathFollower::goes_on_by_field() {
  if (!keeper().keeps_to_field()) return false;
  const bool trusts_detour = keeper().trusts_way_round_crowd();
  const bool is_at_half_rate = navigation_.turns.is_at_half_rate(self_.index);
  if (trusts_detour && is_at_half_rate && go_on_round_crowd(self_, navigation_, chase_key()))
    return true;
  const Detour before = begin_plan();
  if (trusts_detour && !is_at_half_rate) {
    mind_the_crowd_from_detour(self_, navigation_, chase_key());
    restart_if_detour_changed(before);
    if (self_.crowd.detour_of(self_.index) == Detour::kNone) follow_chase_field();
  } else {
    follow_chase_field();
    if (self_.quarry() == quarry::kNone) end_plan(chase_key(), before);
  }
  discount_dithering();
  return true;
}

void PathFollower::discount_dithering() const {
  constexpr float kDebtSeconds = 0.4F;
  constexpr float kMostDebtM = 1.5F;
  Crowd& crowd = self_.crowd;
  const Vec2 way = get(crowd.waypoint, self_.index) - self_.position;
  if (crowd.course_of(self_.index) == Course::kDirect ||
      dot(way, get(crowd.velocity, self_.index)) >= 0)
    return;
  crowd.milestone[self_.index] =
      kEndlessM - std::min(self_.profile.movement.max_speed * kDebtSeconds, kMostDebtM);
}

Detour PathFollower::begin_plan() const {
  const Detour before = self_.crowd.detour_of(self_.index);
  self_.crowd.passage[self_.index] &= ~(passage::kDetour.mask() | passage::kRunOut.mask());
  return before;
}

void PathFollower::end_plan(FlowFieldKey key, Detour before) const {
  if ((before == Detour::kNone && !keeper().weighs_detours()) ||
      quarry::is_an_obstacle(self_.quarry()))
    return;
  mind_the_crowd(self_, navigation_, key, before);
  restart_if_detour_changed(before);
}

// A settled agent only steps straight ahead, and would not slide into its new way.
void PathFollower::restart_if_detour_changed(Detour before) const {
  if (self_.crowd.detour_of(self_.index) != before) self_.crowd.stalled[self_.index] = 0;
}

void PathFollower::clear_course() const {
  traits::kCourse.set(self_.traits, Course::kDirect);
  if (self_.crowd.passage.allocated()) self_.crowd.passage[self_.index] &= ~passage::kPlanned;
}

uint16_t PathFollower::nearest_by_route() {
  const FlowFieldKey key = keys().to_nearest_target();
  if (!FlowFieldCache::region(self_.level, key.radius()).contains(self_.position))
    return Targets::kNone;
  const TieredFlowField* flow = navigation_.find(key).flow;
  Cell cell = self_.cell();
  if (flow) cell = navigation_.entry_of(self_, *flow).value_or(cell);
  navigation_.demands.push_back({key, cell, is_uncovered(flow, cell)});
  const bool reached = flow && flow->field.mark(cell) != FlowField::kUnreached;
  return reached ? flow->field.target_at(cell) : Targets::kNone;
}

void PathFollower::continue_chase() {
  const bool plain = self_.crowd.detour_of(self_.index) == Detour::kNone &&
                     !passage::kAside.get(self_.crowd.passage[self_.index]);
  if (plain) return follow_chase_field();
  if (self_.crowd.course_of(self_.index) == Course::kRouted && !keeper().keeps_detour())
    plan_chase(self_.target_index());
}

void PathFollower::follow_chase_field() {
  const FlowFieldKey key = chase_key();
  const std::optional<uint16_t> source = follow_field(
      key, self_.target().outline ? self_.nearest_point_of(self_.target()) : self_.target().anchor);
  if (source && may_chase(self_, *source)) self_.chase(*source);
  if (source != Targets::kNone || key.target != FlowFieldKey::kAnyEnemy) return;
  self_.chase(Targets::kNone);
  if (self_.quarry() == quarry::kNone) self_.crowd.quarry[self_.index] = quarry::kMarch;
}

bool PathFollower::keeps_course() {
  if (keeper().needs_full_plan()) return false;
  if (self_.crowd.detour_of(self_.index) != Detour::kNone)
    return keeper().keeps_detour() || goes_on_by_field();
  if (!keeper().keeps_plain_course()) return goes_on_by_field();
  if (self_.crowd.course_of(self_.index) != Course::kDirect || !self_.profile.is_ranged())
    end_plan(chase_key(), Detour::kNone);
  return true;
}

void PathFollower::plan_by(FlowFieldKey key, Spot place, bool stops) {
  const Detour before = self_.crowd.passage.allocated() ? begin_plan() : Detour::kNone;
  if (head_to_place(key, place, stops)) return end_plan(key, before);
  if (self_.crowd.passage.allocated()) self_.crowd.passage[self_.index] &= ~passage::kPlanned;
}

bool PathFollower::head_to_place(FlowFieldKey key, Spot place, bool stops) {
  const double radius = self_.profile.body.radius;
  // The last stretch is tried with a thin ray, since the place may be closer to a wall than fits.
  const Vec2 touch = place + clamp_length(self_.position - place, radius);
  if (!minds_walls(self_) ||
      (self_.level.holds(place) && self_.level.walkable(self_.position, touch, radius) &&
       self_.level.passable(touch, place, Level::kRayRadiusM) &&
       !has_costs_on_the_way(self_, place, length(place - key.place())))) {
    head_for(place, stops ? Course::kArriving : Course::kRouted);
    return false;
  }
  follow_field(key, place);
  return true;
}

void PathFollower::plan_to_ordered_spot(bool is_routine) {
  const FlowFieldKey key = keys().for_order();
  if (!is_routine || !keeper().keeps_way_to_place(key))
    return plan_by(key, ordered_spot(self_.crowd, self_.level, self_.index), true);
  if (self_.crowd.course_of(self_.index) == Course::kRouted) end_plan(key, Detour::kNone);
}

void PathFollower::plan_flight(Vec2 place, uint16_t metres, Vec2 ahead, bool is_routine) {
  if (is_routine && keeper().keeps_way_to_place(keys().away_from(place, metres))) return;
  begin_plan();
  const bool is_past_the_ring = length(self_.position - place) > metres;
  if (!minds_walls(self_) || is_past_the_ring ||
      self_.level.walkable(self_.position, ahead, self_.profile.body.radius))
    return head_for(ahead, Course::kArriving);
  follow_field(keys().away_from(place, metres), ahead);
}

std::optional<uint16_t> PathFollower::follow_field(FlowFieldKey key, Vec2 goal) {
  // Until a field has something better to say, the straight line is the best guess.
  head_for(goal, Course::kRouted);
  if (!FlowFieldCache::region(self_.level, key.radius()).contains(self_.position)) return {};
  const TieredFlowField* flow = navigation_.find(key).flow;
  Cell cell = self_.cell();
  if (flow) flow->prefetch(cell);
  if (flow && key.toll == 0 && key.pace == 0 && takes_quick_waypoint(self_, navigation_.turns)) {
    if (const std::optional<Vec2> waypoint = waypoint_finder(self_, *flow).quick_waypoint()) {
      navigation_.demands.push_back({key, cell, false});
      head_for(*waypoint, Course::kRouted);
      return flow->field.target_at(cell);
    }
  }
  if (flow && flow->grid->built(cell)) {
    const std::optional<Cell> entry = navigation_.entry_of(self_, *flow);
    cell = entry.value_or(cell);
    if (entry && flow->field.mark(cell) != FlowField::kUnreached) {
      navigation_.demands.push_back({key, cell, false});
      if (key.toll != 0 && take_on_breach(*flow, cell)) return flow->field.target_at(cell);
      if (key.pace != 0 && head_for_link(*flow, cell)) return flow->field.target_at(cell);
      head_for(waypoint_finder(self_, *flow).waypoint(cell).value_or(goal), Course::kRouted);
      if (needs_to_brake(self_)) look_past_waypoint(*flow);
      return flow->field.target_at(cell);
    }
  }
  report_unreached(key, flow, cell, goal);
  return {};
}

bool PathFollower::head_for_link(const TieredFlowField& flow, Cell entry) const {
  std::array<Cell, kLinkAheadCells + 1> ahead;
  flow.field.trace(entry, ahead);
  if (flow.field.mark(ahead.back()) != FlowField::kLink) return false;
  const std::optional<Vec2> stand = line_up(self_, flow, ahead.back(), ahead.back() == entry);
  if (stand) head_for(*stand, Course::kRouted);
  return stand.has_value();
}

void PathFollower::look_past_waypoint(const TieredFlowField& flow) const {
  std::array<Cell, 24> cells;
  flow.field.trace(self_.level.own_cell_at(get(self_.crowd.waypoint, self_.index)), cells);
  std::array<Vec2, cells.size()> onward;
  std::ranges::transform(cells, onward.begin(), [&](Cell cell) {
    return flow.grid->node_at(cell).value_or(centre_of(cell));
  });
  brake_for_bend(self_, onward);
}

void PathFollower::report_unreached(FlowFieldKey key, const TieredFlowField* flow, Cell cell,
                                    Vec2 goal) {
  const bool hopeless = flow && flow->field.exhausted;
  const bool floodable = !flow || !flow->grid->built(cell) || flow->grid->node_at(cell);
  navigation_.demands.push_back({key, cell, floodable && !hopeless});
  // The first to ask is likely to be answered by the next step.
  if (navigation_.demands.back().uncovered && !(flow && flow->leaves_somebody_out()))
    traits::kReplan.set(self_.traits, true);
  if (!hopeless) return;
  const std::optional<Spot> reachable = flow->nearest_reachable(self_.target_index());
  if (reachable) head_to_place(keys().to_place(*reachable), *reachable, true);
  // With no way there either, or at the end of it, the straight line is all that is left.
  const bool on_its_way = reachable && self_.crowd.course_of(self_.index) == Course::kRouted;
  head_for(on_its_way ? get(self_.crowd.waypoint, self_.index) : goal, Course::kStranded);
}

void PathFollower::head_for(Vec2 waypoint, Course course) const {
  traits::kCourse.set(self_.traits, course);
  set(self_.crowd.waypoint, self_.index, waypoint);
}

}  // namespace hordewire
