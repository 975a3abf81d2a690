#include "sim/behaviors/path_follower.h"

#include "sim/behaviors/braking.h"
#include "sim/behaviors/cadence.h"
#include "sim/behaviors/link_use.h"
#include "sim/behaviors/orbit.h"
#include "sim/behaviors/ranged.h"
#include "sim/behaviors/reach.h"
#include "sim/behaviors/target_choice.h"
#include "sim/behaviors/waking.h"

namespace hordewire {
namespace {

constexpr uint64_t kFallbackAttempts = 4;
constexpr float kWalksFreelySeconds = 0.15F;
constexpr double kFarWaypointM = 3;
constexpr double kFarTargetM = 12;
constexpr double kClearMarginM = 0.01;
constexpr double kFarDetourPointM = 1.5;
/// A grid's steps stray up to 45° from the line that they follow.
constexpr double kSameWayCosine = 0.7;

}  // namespace

void PathFollower::plan_chase(uint16_t wanted) {
  if (self_.target().outline) return plan_siege(wanted);
  if (!minds_walls()) {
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
  if (has_clear_way(target)) {
    self_.chase(wanted);
    return target.outline ? follow_chase_field() : go_direct();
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
  if (switched && !self_.target().outline && has_clear_way(self_.target())) go_direct();
}

bool PathFollower::goes_on_by_field() {
  const PlanTurns& turns = navigation_.turns;
  if (!turns.is_coarse(self_.index) || self_.crowd.course_of(self_.index) != Course::kRouted ||
      !self_.target().active || cadence_of(self_, turns) != Cadence::kCoarse)
    return false;
  if (self_.crowd.detour_of(self_.index) == Detour::kRoundCrowd &&
      !turns.has_second_turn(self_.index) && !walls_changed_near(self_, navigation_.flow_fields) &&
      go_on_round_crowd(self_, navigation_, chase_key()))
    return true;
  const Detour before = begin_plan();
  follow_chase_field();
  if (self_.quarry() == quarry::kNone) end_plan(chase_key(), before);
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

bool PathFollower::strolls() const {
  return navigation_.turns.is_coarse(self_.index) &&
         self_.crowd.stalled[self_.index] < kWalksFreelySeconds;
}

// A coarse sleeper's waypoint is as good as it was. Its field already leads to the nearest target,
// so one cast says whether there is more to decide.
bool PathFollower::needs_full_plan() const {
  if (!navigation_.turns.has_full_turn(self_.index)) return false;
  if (!navigation_.turns.is_coarse(self_.index) || !traits::kAsleep.get(self_.traits) ||
      self_.crowd.course_of(self_.index) != Course::kRouted)
    return true;
  const FlowFieldKey key = chase_key();
  const TieredFlowField* flow = navigation_.find(key).flow;
  const Cell cell = self_.cell();
  return !flow || flow->field.mark(cell) == FlowField::kUnreached ||
         (key.is_to_the_nearest() && flow->field.target_at(cell) != self_.target_index()) ||
         can_walk_to(self_.target());
}

/// An agent that is held up weighs detours about twice a second or more, or jams would set.
bool PathFollower::weighs_detours() const {
  if (strolls()) return navigation_.turns.has_second_turn(self_.index);
  return navigation_.turns.is_on_beat(
      self_.index, (self_.step.dt > kSlowStepSeconds ? 1 : 2) * FlowFieldCache::kPlanPeriod);
}

Detour PathFollower::begin_plan() const {
  const Detour before = self_.crowd.detour_of(self_.index);
  self_.crowd.passage[self_.index] &= ~(passage::kDetour.mask() | passage::kRunOut.mask());
  return before;
}

void PathFollower::end_plan(FlowFieldKey key, Detour before) const {
  if ((before == Detour::kNone && !weighs_detours()) || quarry::is_an_obstacle(self_.quarry()))
    return;
  mind_the_crowd(self_, navigation_, key, before);
  // A settled agent only steps straight ahead, and would not slide into its new way.
  if (self_.crowd.detour_of(self_.index) != before) self_.crowd.stalled[self_.index] = 0;
}

void PathFollower::clear_course() const {
  traits::kCourse.set(self_.traits, Course::kDirect);
  if (self_.crowd.passage.allocated()) self_.crowd.passage[self_.index] &= ~passage::kPlanned;
}

bool PathFollower::has_clear_way(const Target& target) const {
  if (target.outline) return can_get_at(self_, self_.nearest_point_of(target));
  return (self_.profile.is_ranged() && can_take_aim(self_, target)) || can_walk_to(target);
}

uint16_t PathFollower::nearest_by_route() {
  const FlowFieldKey key = keys().to_nearest_target();
  if (!FlowFieldCache::region(self_.level, key.radius()).contains(self_.position))
    return Targets::kNone;
  const TieredFlowField* flow = navigation_.find(key).flow;
  Cell cell = self_.cell();
  if (flow) cell = waypoint_finder(*flow).entry().value_or(cell);
  navigation_.demands.push_back({key, cell, is_uncovered(flow, cell)});
  const bool reached = flow && flow->field.mark(cell) != FlowField::kUnreached;
  return reached ? flow->field.target_at(cell) : Targets::kNone;
}

void PathFollower::continue_chase() {
  const bool plain = self_.crowd.detour_of(self_.index) == Detour::kNone &&
                     !passage::kAside.get(self_.crowd.passage[self_.index]);
  if (plain) return follow_chase_field();
  if (self_.crowd.course_of(self_.index) == Course::kRouted && !keeps_detour())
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
  if (needs_full_plan()) return false;
  if (self_.crowd.detour_of(self_.index) != Detour::kNone)
    return keeps_detour() || goes_on_by_field();
  if (!keeps_plain_course()) return goes_on_by_field();
  if (self_.crowd.course_of(self_.index) != Course::kDirect || !self_.profile.is_ranged())
    end_plan(chase_key(), Detour::kNone);
  return true;
}

bool PathFollower::keeps_detour() {
  const Detour detour = self_.crowd.detour_of(self_.index);
  if (!self_.target().active || weighs_detours() || detour == Detour::kNone ||
      detour == Detour::kToClearShot || walls_changed_near(self_, navigation_.flow_fields)) {
    return false;
  }
  const Vec2 waypoint = get(self_.crowd.waypoint, self_.index);
  if (length_sq(waypoint - self_.position) < kFarDetourPointM * kFarDetourPointM)
    return detour == Detour::kRoundCrowd && go_on_round_crowd(self_, navigation_, chase_key());
  navigation_.demands.push_back({chase_key(), self_.cell(), false});
  return true;
}

/// Whether it is at rest, and nothing that its last plan went by has changed since.
bool PathFollower::stands_as_planned() const {
  constexpr double kRestingSpeed = 0.05;
  const Crowd& crowd = self_.crowd;
  const Course course = crowd.course_of(self_.index);
  return (course == Course::kDirect || course == Course::kRouted) &&
         crowd.stalled[self_.index] > kSettleDelaySeconds + kSettleRampSeconds &&
         length_sq(get(crowd.moved, self_.index)) < kRestingSpeed * kRestingSpeed &&
         self_.step.targets.is_still(self_.target_index()) &&
         !navigation_.flow_fields.walls_changed_lately({self_.position, self_.target().anchor});
}

bool PathFollower::keeps_plain_course() {
  const Course course = self_.crowd.course_of(self_.index);
  const Vec2 to_target = self_.target().anchor - self_.position;
  if (!self_.target().active || length_sq(to_target) < kFarTargetM * kFarTargetM) return false;
  if (!navigation_.turns.has_full_turn(self_.index) && stands_as_planned()) {
    if (course == Course::kRouted)
      navigation_.demands.push_back({chase_key(), self_.cell(), false});
    return true;
  }
  if (course == Course::kDirect) {
    // The way was clear at its last full plan, and its place in the band lies only a little aside.
    const Vec2 next = self_.position + clamp_length(to_target, kFarWaypointM);
    return !self_.profile.orbit.enabled && self_.crowd.stalled[self_.index] < kStalledSeconds &&
           !navigation_.flow_fields.walls_changed_lately({self_.position, self_.target().anchor}) &&
           self_.level.walkable(self_.position, next, self_.profile.body.radius);
  }
  return keeps_route(chase_key());
}

bool PathFollower::keeps_way_to_place(FlowFieldKey key) {
  if (!minds_walls() || self_.crowd.detour_of(self_.index) != Detour::kNone ||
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

bool PathFollower::keeps_route(FlowFieldKey key) {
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

void PathFollower::plan_by(FlowFieldKey key, Spot place, bool stops) {
  const Detour before = self_.crowd.passage.allocated() ? begin_plan() : Detour::kNone;
  if (head_to_place(key, place, stops)) return end_plan(key, before);
  if (self_.crowd.passage.allocated()) self_.crowd.passage[self_.index] &= ~passage::kPlanned;
}

bool PathFollower::head_to_place(FlowFieldKey key, Spot place, bool stops) {
  const double radius = self_.profile.body.radius;
  // The last stretch is tried with a thin ray, since the place may be closer to a wall than fits.
  const Vec2 touch = place + clamp_length(self_.position - place, radius);
  if (!minds_walls() ||
      (self_.level.holds(place) && self_.level.walkable(self_.position, touch, radius) &&
       self_.level.passable(touch, place, Level::kRayRadiusM) &&
       !has_costs_on_the_way(place, length(place - key.place())))) {
    head_for(place, stops ? Course::kArriving : Course::kRouted);
    return false;
  }
  follow_field(key, place);
  return true;
}

void PathFollower::plan_to_ordered_spot(bool is_routine) {
  const FlowFieldKey key = keys().for_order();
  if (!is_routine || !keeps_way_to_place(key))
    return plan_by(key, ordered_spot(self_.crowd, self_.level, self_.index), true);
  if (self_.crowd.course_of(self_.index) == Course::kRouted) end_plan(key, Detour::kNone);
}

void PathFollower::plan_flight(Vec2 place, uint16_t metres, Vec2 ahead, bool is_routine) {
  if (is_routine && keeps_way_to_place(keys().away_from(place, metres))) return;
  begin_plan();
  const bool is_past_the_ring = length(self_.position - place) > metres;
  if (!minds_walls() || is_past_the_ring ||
      self_.level.walkable(self_.position, ahead, self_.profile.body.radius))
    return head_for(ahead, Course::kArriving);
  follow_field(keys().away_from(place, metres), ahead);
}

bool PathFollower::has_costs_on_the_way(Vec2 goal, double near_m) const {
  constexpr double kTooShortToMatterM = 3;
  constexpr double kTooShortForALinkM = 8;
  if (self_.level.has_links() &&
      self_.level.links().has_shortcuts(self_.profile.movement.max_speed) &&
      length(goal - self_.position) > near_m + kTooShortForALinkM)
    return true;
  const uint16_t terrain = self_.level.terrain_of(self_.crowd.profile_of(self_.index));
  if (terrain == 0) return false;
  const Vec2 end = goal + clamp_length(self_.position - goal, near_m);
  return length(end - self_.position) > kTooShortToMatterM &&
         self_.level.has_costs_between(self_.position, end, terrain);
}

// A target may stand closer to a wall than the body can, so the body makes for the nearest place
// that it fits, and need only come within touching distance of that.
bool PathFollower::can_walk_to(const Target& target) const {
  if (target.floor != self_.level.floor() && !self_.level.holds(target.anchor)) return false;
  const double radius = self_.profile.body.radius;
  const Vec2 beside = target.clearance < radius
                          ? self_.level.slide(target.anchor, target.anchor, radius)
                          : Vec2(target.anchor);
  const Vec2 touch = beside + clamp_length(self_.position - beside, target.radius + radius);
  const Profile& profile = self_.profile;
  const double band = target.radius + radius +
                      (profile.orbit.enabled ? profile.orbit.radius
                                             : profile.surround.standoff + profile.surround.width);
  // No cast is needed where the clear ground round the one meets that round the other.
  const double clear_m =
      target.clearance - radius - kClearMarginM + std::max(self_.known_clearance() - radius, 0.0);
  const bool is_in_the_clear = target.floor == self_.level.floor() &&
                               target.clearance > target.radius + 2 * radius + kClearMarginM &&
                               length_sq(target.anchor - self_.position) < clear_m * clear_m;
  return (is_in_the_clear || self_.level.walkable(self_.position, touch, radius)) &&
         (target.has_clearance_for(touch, Level::kRayRadiusM) ||
          self_.level.passable(target.anchor, touch, Level::kRayRadiusM)) &&
         !has_costs_on_the_way(beside, band);
}

void PathFollower::go_direct() {
  traits::kCourse.set(self_.traits, Course::kDirect);
  if (self_.profile.orbit.enabled) return fit_orbit(self_, true);
  const Profile::Surround& surround = self_.profile.surround;
  if (slot::kHeld.get(self_.crowd.slot[self_.index]) || !surround.enabled) return;
  const double beyond = length(self_.target().anchor - self_.position) - self_.target().radius -
                        self_.profile.body.radius - surround.standoff - surround.width;
  if (surround.adaptive && beyond < surround.near_band) return;  // It has left its cheap point.
  const bool shut = !find_open_place(beyond > 0);
  if (shut == (traits::kSlotBlocked.get(self_.traits) != 0)) return;
  traits::kSlotBlocked.set(self_.traits, shut);
  // Its goal has changed, which must not pass for progress, or one that wavers would never rest.
  self_.crowd.milestone[self_.index] = kEndlessM;
}

/// Whether the agent's fallback slot can be reached. One that keeps a fixed slot tries others in
/// its place.
bool PathFollower::find_open_place(bool far) {
  const Level& level = self_.level;
  const Profile::Surround& surround = self_.profile.surround;
  const double radius = self_.profile.body.radius;
  const Vec2 centre = self_.target().anchor;
  const double inner_edge = self_.target().radius + radius + surround.standoff;
  int32_t& word = self_.crowd.slot[self_.index];
  for (uint64_t attempt = 0; attempt <= (surround.adaptive ? 0 : kFallbackAttempts); ++attempt) {
    const int32_t tried =
        attempt == 0 ? word : slot::fallback(self_.crowd.id[self_.index], attempt - 1);
    const Vec2 point =
        centre + slot::direction(tried) * (inner_edge + slot::depth(tried) * surround.width);
    if (self_.profile.is_ranged()) {
      if (!level.walkable(self_.position, point, radius) ||
          !has_clear_shot(level, self_.ground_at(point), self_.target()) ||
          (shoots_across(level, self_.position, self_.target()) &&
           !shoots_across(level, self_.ground_at(point), self_.target()))) {
        continue;
      }
      word = tried;
      return true;
    }
    if (!self_.target().has_clearance_for(point, radius) &&
        (!level.passable(centre, point, Level::kRayRadiusM) ||
         level.clearance(point, radius) < radius)) {
      continue;
    }
    word = tried;
    return !far || level.walkable(self_.position, point, radius);
  }
  return false;
}

std::optional<uint16_t> PathFollower::follow_field(FlowFieldKey key, Vec2 goal) {
  // Until a field has something better to say, the straight line is the best guess.
  head_for(goal, Course::kRouted);
  if (!FlowFieldCache::region(self_.level, key.radius()).contains(self_.position)) return {};
  const TieredFlowField* flow = navigation_.find(key).flow;
  Cell cell = self_.cell();
  if (flow && navigation_.turns.is_coarse(self_.index) && key.toll == 0 && key.pace == 0) {
    if (const std::optional<Vec2> waypoint = waypoint_finder(*flow).quick_waypoint()) {
      navigation_.demands.push_back({key, cell, false});
      head_for(*waypoint, Course::kRouted);
      return flow->field.target_at(cell);
    }
  }
  if (flow && flow->grid->built(cell)) {
    const std::optional<Cell> entry = waypoint_finder(*flow).entry();
    cell = entry.value_or(cell);
    if (entry && flow->field.mark(cell) != FlowField::kUnreached) {
      navigation_.demands.push_back({key, cell, false});
      if (key.toll != 0 && take_on_breach(*flow, cell)) return flow->field.target_at(cell);
      if (key.pace != 0 && head_for_link(*flow, cell)) return flow->field.target_at(cell);
      head_for(waypoint_finder(*flow).waypoint(cell).value_or(goal), Course::kRouted);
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
