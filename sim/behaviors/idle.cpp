#include "sim/behaviors/idle.h"

#include "sim/behaviors/line_of_sight.h"

namespace hordewire {
namespace {

// How near a patrol's point counts as there: for a stop, for passing, and when others are on it.
constexpr double kStopWithinM = 0.05;
constexpr double kPassWithinM = 0.3;
constexpr double kCrowdedWithinM = 5;

bool has_arrived(const Agent& self, const Path& path, const Path::Point& point, bool stops) {
  const double distance = length(point.position - self.position);
  const double near = stops ? kStopWithinM : std::max(kPassWithinM, path.speed * self.step.dt);
  if (distance < near) return true;
  const bool stuck = self.crowd.stalled[self.index] > kCalmDelaySeconds;
  return stuck &&
         (distance < kCrowdedWithinM || self.crowd.course_of(self.index) == Course::kStranded);
}

void stay(const Agent& self) { traits::kCourse.set(self.traits, Course::kDirect); }

void turn_to(const Agent& self, double turns) {
  const double most = self.profile.movement.turn_speed_deg / 360 * self.step.dt;
  float& facing = self.crowd.facing[self.index];
  facing =
      static_cast<float>(wrap_turns(facing + std::clamp(wrap_turns(turns - facing), -most, most)));
}

/// Returns false once a path that does not loop has been walked.
bool patrol(const Agent& self, bool replan, Router& router) {
  const Path& path = self.step.patrols[self.crowd.patrol[self.index]];
  const auto count = static_cast<uint32_t>(path.points.size());
  uint32_t& number = self.crowd.patrol_point[self.index];
  float& wait = self.crowd.patrol_wait[self.index];
  if (number == 0) {
    const auto distance = [&](const Path::Point& point) {
      return length_sq(point.position - self.position);
    };
    number = 1 + static_cast<uint32_t>(std::ranges::min_element(path.points, {}, distance) -
                                       path.points.begin());
    wait = 0;
  }
  const auto stops_at = [&](uint32_t at) {
    return path.points[at - 1].wait_seconds > 0 || (at == count && (!path.loop || count == 1));
  };
  if (number <= count && wait == 0 &&
      has_arrived(self, path, path.points[number - 1], stops_at(number))) {
    wait = static_cast<float>(path.points[number - 1].wait_seconds) + self.step.dt / 2;
  }
  if (number > count && self.profile.idle.wanders) return false;
  if (wait > 0 || number > count) {
    if (const auto facing = path.points[std::min(number, count) - 1].facing_turns)
      turn_to(self, *facing);
    stay(self);
    if (number > count) return false;
    if ((wait = std::max(wait - self.step.dt, 0.F)) > 0) return true;
    number = path.loop && count > 1 ? number % count + 1 : number + 1;
    self.crowd.stalled[self.index] = 0;
    if (number > count) return false;
    replan = true;
  }
  if (replan) router.plan_errand(path.points[number - 1].position, stops_at(number));
  return true;
}

/// One that finds others on the spot settles for where it is, instead of circling them.
void go_searching(const Agent& self, bool replan, Router& router) {
  Crowd& crowd = self.crowd;
  const Vec2 way = get(crowd.last_seen, self.index) - self.position;
  const Vec2 velocity = get(crowd.velocity, self.index);
  const bool circles = length(way) < 3 * self.profile.body.radius &&
                       std::abs(cross(velocity, way)) > dot(velocity, way);
  const bool held_up =
      length(way) < kCrowdedWithinM && crowd.stalled[self.index] > kCalmDelaySeconds / 2;
  if (circles || held_up) set(crowd.last_seen, self.index, self.position);
  if (replan || circles || held_up) router.plan_errand(get(crowd.last_seen, self.index), true);
}

AgentState choose_pastime(const Agent& self, bool has_turn, Router& router) {
  const Crowd& crowd = self.crowd;
  const auto before = AgentState(traits::kState.get(self.traits));
  const bool replan = has_turn || reached_waypoint(crowd, self.index);
  const Awareness awareness = crowd.awareness_of(self.index);
  if (awareness == Awareness::kHidden && is_searching(self)) {
    leave_patrol(self);
    go_searching(self, replan, router);
    return AgentState::kSearching;
  }
  if (awareness == Awareness::kLost && crowd.lead_memory.allocated() &&
      crowd.lead_memory[self.index] > 0) {
    leave_patrol(self);
    stay(self);
    return AgentState::kFollowing;
  }
  if (crowd.patrol.allocated() && crowd.patrol[self.index] != Patrols::kNone) {
    if (patrol(self, replan || before != AgentState::kPatrolling, router))
      return AgentState::kPatrolling;
  }
  stay(self);
  return self.profile.idle.wanders ? AgentState::kWandering : AgentState::kIdle;
}

}  // namespace

void pass_the_time(const Agent& self, bool has_turn, Router& router) {
  const AgentState state = choose_pastime(self, has_turn, router);
  traits::kState.set(self.traits, state);
  if (state != AgentState::kPatrolling) return;
  const double speed = self.step.patrols[self.crowd.patrol[self.index]].speed;
  self.step.scratch.pace()[self.index] = static_cast<float>(speed);
}

}  // namespace hordewire
