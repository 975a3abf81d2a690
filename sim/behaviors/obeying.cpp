#include "sim/behaviors/obeying.h"

#include <vector>

#include "sim/behaviors/idle.h"
#include "sim/behaviors/line_of_sight.h"
#include "sim/behaviors/target_choice.h"

namespace hordewire {
namespace {

constexpr uint64_t kArrivalPeriodSteps = 4;
constexpr double kAtSpotWithinM = 0.15;
/// One that is held up for this long behind a member who has stopped stops too.
constexpr float kStopsBehindSeconds = 0.4F;
/// So does one that goes at less than this share of its speed, or that finds its spot taken.
constexpr double kPloughingPace = 0.5;
constexpr double kClearOfDoorsM = 3;
constexpr double kTouchingGapM = 0.4;
/// One that has settled so near to its spot will get no nearer.
constexpr double kNearEnoughM = 3;
/// One that holds a place goes back when it has been shoved this far, and out of its group.
constexpr double kStrayedM = 3;
constexpr float kLeastSearchSeconds = 2;
constexpr double kLookingRoundTurnsASecond = 0.3;
/// A fleeing agent makes for the next ring when it is this near to its own.
constexpr double kRingReachedM = 3;

struct Arrival {
  enum Kind : uint8_t { kThere, kShort, kStrayed };
  uint32_t agent = 0;
  Kind kind = kThere;
};

/// An agent arrives or strays only if it has a spot, and is not following a route freely. This has
/// no branch, so that a loop over agents is compiled to vectors.
int may_have_arrived(const Crowd& crowd, size_t agent) {
  const int32_t word = crowd[kOrder][agent];
  const int32_t kind = order::kKind.get(word);
  const int32_t course = traits::kCourse.get(crowd.traits[agent]);
  return (static_cast<int>(kind == Order::kMoveTo) |
          static_cast<int>(kind >= Order::kInvestigate)) &
         (static_cast<int>(course != int{uint8_t(Course::kRouted)}) | order::kThere.get(word) |
          static_cast<int>(crowd.stalled[agent] > kSettleDelaySeconds));
}

/// Whether it touches a member that has stopped. Unless `way` is zero, that one must lie along it.
bool touches_one_who_is_there(const Agent& self, Vec2 way) {
  const Crowd& crowd = self.crowd;
  const Vec2 place = get(crowd[kOrderPlace], self.index);
  const double range =
      self.profile.body.radius + self.step.profiles.ordinary_radius() + kTouchingGapM;
  return any_near(self, self.position, range, [&](size_t other) {
    const Vec2 position = get(crowd.position, other);
    return order::kThere.get(crowd[kOrder][other]) != 0 &&
           get(crowd[kOrderPlace], other) == place && dot(position - self.position, way) >= 0 &&
           self.level.passable(self.position, position, Level::kRayRadiusM);
  });
}

double free_speed(const Agent& self) {
  double speed = self.profile.movement.max_speed;
  for (const Column<float>* offset :
       {&self.crowd.speed_scale_offset, &self.crowd[kZoneSpeedOffset]})
    speed *= offset->allocated() ? 1 + (*offset)[self.index] : 1;
  return speed;
}

std::optional<Arrival> find_arrival(const Agent& self) {
  const Crowd& crowd = self.crowd;
  if (self.quarry() != quarry::kNone || self.target_index() != Targets::kNone ||
      traits::kReplan.get(self.traits) != 0)
    return {};
  const Spot spot = ordered_spot(crowd, self.level, self.index);
  const double distance = length(spot - self.position);
  Arrival arrival{static_cast<uint32_t>(self.index)};
  if (order::kThere.get(crowd[kOrder][self.index]) != 0) {
    // A heap spreads as more join it, which must not set its members off again.
    arrival.kind = Arrival::kStrayed;
    return distance > kStrayedM && !touches_one_who_is_there(self, {}) ? std::optional(arrival)
                                                                       : std::nullopt;
  }
  const float stalled = crowd.stalled[self.index];
  const Course course = crowd.course_of(self.index);
  if (crowd.is_crossing(self.index) ||
      (distance < kNearEnoughM && course != Course::kStranded && !self.level.holds(spot)))
    return {};
  if (course == Course::kStranded || order::kMoved.get(crowd[kOrder][self.index]) != 0)
    arrival.kind = Arrival::kShort;
  const double radius = self.profile.body.radius;
  const auto has_stopped = [&](size_t other) {
    return order::kThere.get(crowd[kOrder][other]) != 0;
  };
  // Those who were sent one by one have no spots of their own, and must press in to make a heap.
  const bool ploughs = get(crowd[kOrderOffset], self.index) != Vec2{} &&
                       (distance < 3 * radius ? any_near(self, spot, 2 * radius, has_stopped)
                                              : length(get(crowd.moved, self.index)) <
                                                    kPloughingPace * free_speed(self));
  // One that stopped soon at a door, or before it, would plug it for all behind.
  const bool may_stop =
      stalled > kSettleDelaySeconds + 1.5F * kSettleRampSeconds ||
      (course == Course::kArriving && (stalled > kStopsBehindSeconds || ploughs) &&
       !self.level.has_wall_within(self.position, kClearOfDoorsM));
  if (distance < kAtSpotWithinM ||
      (may_stop && touches_one_who_is_there(self, get(crowd.waypoint, self.index) - self.position)))
    return arrival;
  if (stalled <= kSettleDelaySeconds || course == Course::kDirect) return {};
  if (course == Course::kStranded ||
      (course == Course::kArriving && distance < kNearEnoughM + 2 * self.profile.body.radius))
    return arrival;
  // It heads straight for its spot, and something has been put on that or, with no routing, before
  // it.
  const Vec2 next =
      self.position + clamp_length(spot - self.position, 2 * self.profile.body.radius);
  arrival.kind = Arrival::kShort;
  const bool is_walled =
      length(get(crowd.waypoint, self.index) - spot) < kAtSpotWithinM &&
      !self.level.passable(self.position, next, self.profile.body.radius / 2) &&
      (!self.profile.routing.enabled || self.level.solid_at(get(crowd[kOrderPlace], self.index)));
  return is_walled ? std::optional(arrival) : std::nullopt;
}

void arrive(const Agent& self, Arrival::Kind kind, AgentEvents& events) {
  Crowd& crowd = self.crowd;
  int32_t& word = crowd[kOrder][self.index];
  order::kThere.set(word, kind != Arrival::kStrayed);
  traits::kReplan.set(self.traits, true);
  crowd.stalled[self.index] = 0;
  if (kind == Arrival::kStrayed) return;
  set(crowd[kOrderOffset], self.index, self.position - get(crowd[kOrderPlace], self.index));
  if (order::kKind.get(word) == Order::kInvestigate) {
    const uint32_t search = steps_for(
        std::max(self.profile.line_of_sight.memory_time, kLeastSearchSeconds), self.step.dt);
    uint32_t& left = crowd[kOrderStepsLeft][self.index];
    left = left == 0 ? search : std::min(left, search);
  } else if (order::kKind.get(word) == Order::kMoveTo && order::kAnnounced.get(word) == 0) {
    order::kAnnounced.set(word, true);
    events.emplace_back(kind == Arrival::kShort ? AgentEvent::kStoppedShort : AgentEvent::kArrived,
                        crowd, self.index, Targets::kNone);
  }
}

AgentState stay(const Agent& self, PathFollower& follower) {
  Crowd& crowd = self.crowd;
  follower.clear_course();
  const int32_t word = crowd[kOrder][self.index];
  if (order::kKind.get(word) == Order::kInvestigate) {
    const double turn =
        crowd.id[self.index] % 2 == 0 ? kLookingRoundTurnsASecond : -kLookingRoundTurnsASecond;
    turn_to(self, crowd.facing[self.index] + turn * self.step.dt);
    return AgentState::kSearching;
  }
  if (order::kKind.get(word) == Order::kReturn) {
    constexpr double kAlignedTurns = 0.002;
    const double facing = 1.0 * order::kFacing.get(word) / order::kFacing.most() - 0.5;
    turn_to(self, facing);
    if (std::abs(wrap_turns(facing - crowd.facing[self.index])) < kAlignedTurns &&
        get(crowd.velocity, self.index) == Vec2{})
      end_order(crowd, self.index);
  }
  return AgentState::kIdle;
}

AgentState go_there(const Agent& self, bool replan, bool is_routine, PathFollower& follower) {
  const int32_t word = self.crowd[kOrder][self.index];
  if (order::kThere.get(word) != 0) return stay(self, follower);
  if (replan) follower.plan_to_ordered_spot(is_routine);
  return order::kKind.get(word) == Order::kInvestigate ? AgentState::kSearching
                                                       : AgentState::kMoving;
}

// Rings only widen, or one that has to come back out of a dead end would turn into it again.
void flee(const Agent& self, bool is_routine, PathFollower& follower) {
  Crowd& crowd = self.crowd;
  int32_t& word = crowd[kOrder][self.index];
  const Vec2 place = get(crowd[kOrderPlace], self.index);
  const Vec2 away = self.position - place;
  const double distance = length(away);
  if (distance > order::ring_radius_m(order::kWidestRing) - kRingReachedM)
    return follower.clear_course();
  int32_t ring = order::kRing.get(word);
  if (crowd.course_of(self.index) == Course::kStranded) {
    order::kCornered.set(word, true);
    if (ring > 0 && order::ring_radius_m(ring - 1) > distance) --ring;
  } else if (order::kCornered.get(word) == 0 && ring < order::kWidestRing &&
             distance > order::ring_radius_m(ring) - kRingReachedM) {
    ++ring;
  }
  order::kRing.set(word, ring);
  const Vec2 outwards = unit(distance > 0 ? away : slot::direction(crowd.slot[self.index]));
  const double reach = std::max<double>(order::ring_radius_m(ring),
                                        distance + self.profile.movement.max_speed + kRingReachedM);
  follower.plan_flight(place, order::ring_radius_m(ring),
                       self.level.ground().clamp(place + outwards * reach), is_routine);
}

/// Returns the enemy that interrupts the order, or else the target that it follows, or nobody.
uint16_t target_under_order(const Agent& self, bool has_turn) {
  if (!has_turn && may_chase(self, self.target_index())) return self.target_index();
  const bool looks = self.is_free_to_fight() && (has_turn || self.profile.line_of_sight.enabled);
  const uint16_t enemy = looks ? target_on_the_way(self) : Targets::kNone;
  return enemy != Targets::kNone ? enemy : self.assigned_target();
}

void count_down(Column<uint32_t>& steps_left, size_t agents, auto end) {
  if (!steps_left.allocated()) return;
  const std::span left(steps_left.data(), agents);
  for (auto at = left.begin(); (at = std::find_if(at, left.end(), std::identity())) != left.end();
       ++at) {
    if (--*at == 0) end(static_cast<size_t>(at - left.begin()));
  }
}

}  // namespace

void run_timers(const Step& step) {
  Crowd& crowd = step.crowd;
  count_down(crowd[kOrderStepsLeft], crowd.size(), [&](size_t i) { end_order(crowd, i); });
  count_down(crowd[kSpeedStepsLeft], crowd.size(),
             [&](size_t i) { crowd.speed_scale_offset[i] = crowd[kLastingSpeedOffset][i]; });
}

void notice_arrivals(const Step& step, AgentEvents& events) {
  Crowd& crowd = step.crowd;
  if (!crowd[kOrder].allocated()) return;
  crowd.enable_all(crowd.waypoint, crowd.passage);
  std::vector<std::vector<Arrival>> arrivals(Workers::range_count(crowd.size()));
  for_each_agent(
      step, [](const Profile&) { return true; },
      [&](size_t i) {
        return may_have_arrived(crowd, i) &
               static_cast<int>(step.is_turn_of(i, kArrivalPeriodSteps));
      },
      [&](const Agent& self) {
        if (const auto arrival = find_arrival(self))
          arrivals[self.index / Workers::kRangeSize].push_back(*arrival);
      },
      {&crowd.position.x, &crowd.position.y, &crowd.moved.x, &crowd.moved.y, &crowd[kOrderPlace].x,
       &crowd[kOrderPlace].y, &crowd[kOrderOffset].x, &crowd[kOrderOffset].y});
  for (const std::vector<Arrival>& some : arrivals) {
    for (const auto& [agent, kind] : some) arrive(Agent(step, agent), kind, events);
  }
}

void obey(const Agent& self, bool has_turn, PathFollower& follower, AgentEvents& events) {
  Crowd& crowd = self.crowd;
  const Order::Kind kind = order_kind(crowd, self.index);
  const uint16_t target = target_under_order(self, has_turn);
  const bool switched = target != self.target_index();
  const bool is_routine = !switched && traits::kReplan.get(self.traits) == 0;
  traits::kReplan.set(self.traits, false);
  traits::kAwareness.set(self.traits, Awareness::kInformed);
  leave_patrol(self);
  if (switched) {
    forget_sight(crowd, self.index, events);
    self.chase(target);
    crowd.stalled[self.index] = 0;
  }
  const bool replan = has_turn || switched;
  if (target != Targets::kNone) {
    if (self.profile.line_of_sight.enabled && self.is_hostile_to(target))
      watch(self, false, switched, events);
    // It has found what it came to look for.
    if (kind == Order::kInvestigate) return end_order(crowd, self.index);
    if (self.profile.pursues()) leave_spot(crowd, self.index);
    if (!self.profile.pursues()) {
      traits::kState.set(self.traits, AgentState::kIdle);
      return follower.clear_course();
    }
    if (replan && is_routine && minds_walls(self) && follower.keeps_course()) return;
    if (replan) return follower.plan_chase(target);
    if (reached_waypoint(crowd, self.index)) follower.continue_chase();
    return;
  }

  const bool needs_a_way = replan || reached_waypoint(crowd, self.index);
  AgentState state = AgentState::kFleeing;
  if (kind == Order::kFollow) {
    follower.clear_course();
    state = AgentState::kIdle;
  } else if (kind != Order::kFlee) {
    state = go_there(self, needs_a_way, is_routine, follower);
  } else if (needs_a_way) {
    flee(self, is_routine, follower);
  }
  traits::kState.set(self.traits, state);
}

}  // namespace hordewire
