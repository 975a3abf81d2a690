#include "sim/behaviors/idle.h"

#include "sim/behaviors/braking.h"
#include "sim/behaviors/line_of_sight.h"
#include "sim/behaviors/out_of_sight.h"
#include "sim/behaviors/reach.h"
#include "sim/state/group_shape.h"

namespace hordewire {
namespace {

Vec2 offset_in_group(const Agent& self) {
  return self.crowd[kPatrolOffset].allocated() ? get(self.crowd[kPatrolOffset], self.index)
                                               : Vec2{};
}

Spot place_in_group(const Agent& self, Spot point) {
  return place_in_group(self.level, point, offset_in_group(self), self.profile.body.radius);
}

bool has_arrived(const Agent& self, const Path& path, Spot point, bool stops) {
  const bool stuck = self.crowd.stalled[self.index] > kSettleDelaySeconds;
  if (stuck && self.crowd.course_of(self.index) == Course::kStranded) return true;
  const double spread = self.crowd[kPatrolOffset].allocated() ? length(offset_in_group(self)) : 0;
  double near = stuck   ? kCrowdedWithinM
                : stops ? kStopWithinM
                        : std::max(kPassWithinM, path.speed * self.step.dt) + kGroupSlack * spread;
  if (length_sq(point - self.position) >= (near + spread) * (near + spread)) return false;
  const Spot place = place_in_group(self, point);
  if (!self.level.holds(place)) return false;
  // A group that has had to close up cannot all touch its places.
  const double closed_up = spread - length(place - point);
  if ((stuck || !stops) && closed_up > kStopWithinM &&
      self.level.passable(self.position, point, Level::kRayRadiusM)) {
    near += closed_up;
  }
  return length(place - self.position) < near;
}

void walk_to_point(const Agent& self, const Path& path, size_t index, bool stops,
                   PathFollower& follower) {
  const Spot point = path.points[index].spot();
  const Spot place = place_in_group(self, point);
  follower.plan_to_goal(place, stops, point);
  if (stops || !needs_to_brake(self) ||
      length(get(self.crowd.waypoint, self.index) - place) > kStopWithinM) {
    return;
  }
  const Vec2 next_leg = path.points[(index + 1) % path.points.size()].position - point;
  brake_for_bend(self, std::array{place + clamp_length(next_leg, 1), place + next_leg});
}

/// Returns false once a path that does not loop has been walked.
bool patrol(const Agent& self, bool replan, PathFollower& follower, AgentEvents& events) {
  const Path& path = self.step.patrols[self.crowd[kPatrol][self.index]];
  const auto count = static_cast<uint32_t>(path.points.size());
  uint32_t& number = self.crowd[kPatrolPoint][self.index];
  float& wait = self.crowd[kPatrolWait][self.index];
  if (number == 0) {
    const auto distance = [&](const Path::Point& point) {
      return striking_distance_sq(self.position, point.spot());
    };
    number = 1 + static_cast<uint32_t>(std::ranges::min_element(path.points, {}, distance) -
                                       path.points.begin());
    wait = 0;
  }
  const auto stops_at = [&](uint32_t at) {
    return path.points[at - 1].wait_seconds > 0 || (at == count && (!path.loop || count == 1));
  };
  if (number <= count && wait == 0 &&
      has_arrived(self, path, path.points[number - 1].spot(), stops_at(number))) {
    wait = static_cast<float>(path.points[number - 1].wait_seconds) + self.step.dt / 2;
    const bool is_stranded = self.crowd.course_of(self.index) == Course::kStranded;
    if (number == count && !path.loop)
      events.emplace_back(is_stranded ? AgentEvent::kStoppedShort : AgentEvent::kArrived,
                          self.crowd, self.index, Targets::kNone);
  }
  if (number > count && self.profile.wanders()) return false;
  if (wait > 0 || number > count) {
    if (const auto facing = path.points[std::min(number, count) - 1].facing_turns)
      turn_to(self, *facing);
    follower.clear_course();
    if (number > count) return false;
    if ((wait = std::max(wait - self.step.dt, 0.F)) > 0) return true;
    number = path.loop && count > 1 ? number % count + 1 : number + 1;
    self.crowd.stalled[self.index] = 0;
    if (number > count) return false;
    replan = true;
  }
  if (replan) walk_to_point(self, path, number - 1, stops_at(number), follower);
  return true;
}

/// One that finds others on the spot settles for where it is, instead of circling them.
void go_searching(const Agent& self, bool replan, PathFollower& follower) {
  Crowd& crowd = self.crowd;
  const Vec2 way = get(crowd[kLastSeen], self.index) - self.position;
  const Vec2 velocity = get(crowd.velocity, self.index);
  const bool circles = length(way) < 3 * self.profile.body.radius &&
                       std::abs(cross(velocity, way)) > dot(velocity, way);
  const bool held_up =
      length(way) < kCrowdedWithinM && crowd.stalled[self.index] > kSettleDelaySeconds / 2;
  const bool settles = (circles || held_up) && self.level.holds(last_seen(self));
  if (settles) remember(self, self.position);
  const Spot place = last_seen(self);
  if (replan || settles) follower.plan_to_goal(place, true, place);
}

AgentState choose_idle_behavior(const Agent& self, bool has_turn, PathFollower& follower,
                                AgentEvents& events) {
  const Crowd& crowd = self.crowd;
  const auto before = AgentState(traits::kState.get(self.traits));
  const bool replan = has_turn || reached_waypoint(crowd, self.index);
  const Awareness awareness = crowd.awareness_of(self.index);
  if (awareness == Awareness::kHidden && is_searching(self)) {
    leave_patrol(self);
    go_searching(self, replan, follower);
    return AgentState::kSearching;
  }
  if (awareness == Awareness::kLost && crowd[kLeadMemory].allocated() &&
      crowd[kLeadMemory][self.index] > 0) {
    leave_patrol(self);
    follower.clear_course();
    return AgentState::kFollowing;
  }
  if (crowd[kPatrol].allocated() && crowd[kPatrol][self.index] != Patrols::kNone) {
    if (patrol(self, replan || before != AgentState::kPatrolling, follower, events))
      return AgentState::kPatrolling;
  }
  follower.clear_course();
  return self.profile.wanders() ? AgentState::kWandering : AgentState::kIdle;
}

}  // namespace

void run_idle_behavior(const Agent& self, bool has_turn, PathFollower& follower,
                       AgentEvents& events) {
  const AgentState state = choose_idle_behavior(self, has_turn, follower, events);
  traits::kState.set(self.traits, state);
}

void turn_to(const Agent& self, double turns) {
  const double most = self.profile.movement.turn_speed_deg / 360 * self.step.dt;
  float& facing = self.crowd.facing[self.index];
  facing =
      static_cast<float>(wrap_turns(facing + std::clamp(wrap_turns(turns - facing), -most, most)));
}

}  // namespace hordewire
