#include "sim/state/orders.h"

#include <map>

#include "sim/state/effects.h"
#include "sim/state/group_shape.h"
#include "sim/state/patrols.h"

namespace hordewire {
namespace {

/// Returns the word of `order::kPace` for a group.
int32_t pace_of(const Crowd& crowd, const Profiles& profiles, std::span<const uint32_t> agents) {
  constexpr float kLeastWalkingSpeed = 0.1F;
  float slowest = std::numeric_limits<float>::infinity();
  float fastest = 0;
  for (const uint32_t agent : agents) {
    const float speed = profiles[crowd.profile_of(agent)].movement.max_speed;
    if (speed >= kLeastWalkingSpeed) slowest = std::min(slowest, speed);
    fastest = std::max(fastest, speed);
  }
  return slowest < fastest
             ? std::min(static_cast<int32_t>(slowest * order::kPaceScale), order::kPace.most())
             : 0;
}

/// A wide ring leads out of long dead ends, and a narrow one is quick to flood.
int32_t first_ring(double distance, const Profile& profile, const Order& given) {
  constexpr double kLeastFlightM = 10;
  constexpr double kMostFlightM = 28;
  const double flight =
      given.seconds > 0 ? profile.movement.max_speed * given.seconds : kMostFlightM;
  int32_t ring = 0;
  while (ring < order::kWidestRing &&
         order::ring_radius_m(ring) < distance + std::clamp(flight, kLeastFlightM, kMostFlightM))
    ++ring;
  return ring;
}

bool is_a_sentry(const Crowd& crowd, size_t agent) {
  const bool patrols = crowd[kPatrol].allocated() && crowd[kPatrol][agent] != Patrols::kNone;
  return !patrols && crowd.state_of(agent) == AgentState::kIdle;
}

/// Keeps what the agent does now for when a passing order ends.
void put_aside(Crowd& crowd, size_t agent, const Order& given) {
  const Order::Kind present = order_kind(crowd, agent);
  int32_t word = crowd[kOrder][agent];
  Spot place = ordered_place(crowd, agent);
  Vec2 offset = get(crowd[kOrderOffset], agent);
  if (present == Order::kNone) {
    if (given.kind != Order::kInvestigate || !is_a_sentry(crowd, agent)) return;
    order::kKind.set(word, Order::kReturn);
    order::kFights.set(word, true);
    order::kFacing.set(word, (wrap_turns(crowd.facing[agent]) + 0.5) * order::kFacing.most());
    place = crowd.spot_of(agent);
    offset = {};
  } else if (present == Order::kInvestigate || crowd[kOrderStepsLeft][agent] > 0) {
    return;
  }
  crowd.enable_all(crowd[kLaterOrder], crowd[kLaterPlace], crowd[kLaterOffset]);
  crowd[kLaterOrder][agent] = word;
  set(crowd[kLaterPlace], agent, place);
  set(crowd[kLaterOffset], agent, offset);
  if (!crowd[kOrderZ].allocated()) return;
  crowd.enable(crowd[kLaterZ]);
  crowd[kLaterZ][agent] = static_cast<float>(place.z);
}

Location location_in(const Columns2<int32_t>& places, const Column<float>& z, size_t agent) {
  return {get(places, agent), z.allocated() ? std::optional<double>(z[agent]) : std::nullopt};
}

void start_afresh(Crowd& crowd, size_t agent) {
  traits::kCourse.set(crowd.traits[agent], Course::kDirect);
  traits::kReplan.set(crowd.traits[agent], true);
  if (crowd.passage.allocated()) crowd.passage[agent] = 0;
  crowd.stalled[agent] = 0;
}

}  // namespace

void give_order(Crowd& crowd, const Profiles& profiles, const Level& level,
                std::span<const uint32_t> agents, const Order& given, float step_seconds) {
  if (given.kind == Order::kNone && !crowd[kOrder].allocated()) return;
  const bool passes = given.seconds > 0 || given.kind == Order::kInvestigate;
  const bool goes_there = given.kind == Order::kMoveTo || given.kind == Order::kInvestigate;
  crowd.enable_all(crowd[kOrder], crowd[kOrderPlace], crowd[kOrderOffset]);
  if (passes) crowd.enable(crowd[kOrderStepsLeft]);
  if (level.floors()) crowd.enable(crowd[kOrderZ]);
  const GroupShape shape(crowd, profiles, agents);
  const int32_t pace = pace_of(crowd, profiles, agents);
  // A group goes to one floor, even if it starts on several.
  const Footing asked = level.locate(given.place, agents.empty() ? 0 : crowd.z_of(agents.front()));
  std::map<size_t, Footing> places;
  for (const uint32_t agent : agents) {
    if (given.kind == Order::kNone && crowd[kOrder][agent] == 0) continue;
    if (passes) put_aside(crowd, agent, given);
    if (!passes && crowd[kLaterOrder].allocated()) crowd[kLaterOrder][agent] = 0;

    const Profile& profile = profiles[crowd.profile_of(agent)];
    const Level& view = level.view(profile.view);
    const double radius = profile.body.radius;
    const Vec2 position = get(crowd.position, agent);
    const auto [entry, is_new] =
        places.try_emplace(crowd.profile_of(agent), Footing{{given.place, asked.z}});
    Footing& place = entry->second;
    if (is_new && goes_there) {
      place = view.put_down(view.locate(Spot{view.ground().clamp(asked), asked.z}), radius);
      const Level& own = view.on_floor(place.floor);
      place = own.footing_at(own.slide(place, place, radius), place.z);
    }
    const Level& ground = view.on_floor(place.floor);
    int32_t word = 0;
    order::kKind.set(word, given.kind);
    order::kFights.set(word, given.fights);
    order::kMoved.set(word, length(place - given.place) > 1.01 * radius);
    if (given.kind == Order::kMoveTo) order::kPace.set(word, pace);
    if (given.kind == Order::kFollow) order::kTarget.set(word, given.target);
    if (given.kind == Order::kFlee)
      order::kRing.set(word, first_ring(length(position - place), profile, given));
    crowd[kOrder][agent] = word;
    set(crowd[kOrderPlace], agent, place);
    if (level.floors()) crowd[kOrderZ][agent] = static_cast<float>(place.z);
    Vec2 offset = goes_there
                      ? place_in_group(ground, place, shape.offset_of(position), radius) - place
                      : Vec2{};
    // One whose spot is in a fire takes the spot opposite, or else makes for the middle.
    for (const double share : {-1, 0}) {
      if (ground.is_hazardous(place + offset, crowd.profile_of(agent)))
        offset = place_in_group(ground, place, offset * share, radius) - place;
    }
    set(crowd[kOrderOffset], agent, offset);
    if (crowd[kOrderStepsLeft].allocated())
      crowd[kOrderStepsLeft][agent] =
          given.seconds > 0 ? steps_for(given.seconds, step_seconds) : 0;
    start_afresh(crowd, agent);
  }
}

void end_order(Crowd& crowd, size_t agent) {
  int32_t& word = crowd[kOrder][agent];
  word = crowd[kLaterOrder].allocated() ? std::exchange(crowd[kLaterOrder][agent], 0) : 0;
  order::kThere.set(word, false);
  if (word != 0) {
    set(crowd[kOrderPlace], agent, get(crowd[kLaterPlace], agent));
    set(crowd[kOrderOffset], agent, get(crowd[kLaterOffset], agent));
    if (crowd[kLaterZ].allocated()) crowd[kOrderZ][agent] = crowd[kLaterZ][agent];
  }
  if (crowd[kOrderStepsLeft].allocated()) crowd[kOrderStepsLeft][agent] = 0;
  start_afresh(crowd, agent);
}

void stop_following(Crowd& crowd, size_t agent, uint16_t target) {
  if (crowd[kLaterOrder].allocated()) {
    int32_t& later = crowd[kLaterOrder][agent];
    if (order::kKind.get(later) == Order::kFollow && order::kTarget.get(later) == target) later = 0;
  }
  if (followed_target(crowd, agent) == target) end_order(crowd, agent);
}

bool has_a_whole_order(const Crowd& crowd, size_t agent, size_t targets) {
  const auto is_whole = [&](const Column<int32_t>& words, const auto& places, const auto& offsets) {
    if (!words.allocated()) return true;
    const int32_t kind = order::kKind.get(words[agent]);
    return places.x.allocated() && places.y.allocated() && offsets.x.allocated() &&
           offsets.y.allocated() && kind <= Order::kReturn &&
           (kind != Order::kFollow || std::cmp_less(order::kTarget.get(words[agent]), targets)) &&
           (kind != Order::kInvestigate || crowd[kOrderStepsLeft].allocated());
  };
  return is_whole(crowd[kOrder], crowd[kOrderPlace], crowd[kOrderOffset]) &&
         is_whole(crowd[kLaterOrder], crowd[kLaterPlace], crowd[kLaterOffset]) &&
         (crowd[kOrder].allocated() || !crowd[kOrderStepsLeft].allocated()) &&
         (crowd[kOrderZ].allocated() || !crowd[kLaterZ].allocated()) &&
         ((crowd.speed_scale_offset.allocated() && crowd[kLastingSpeedOffset].allocated()) ||
          !crowd[kSpeedStepsLeft].allocated());
}

Order order_of(const Crowd& crowd, size_t agent, float step_seconds) {
  const Order::Kind kind = order_kind(crowd, agent);
  if (kind == Order::kNone) return {};
  const uint32_t steps = crowd[kOrderStepsLeft].allocated() ? crowd[kOrderStepsLeft][agent] : 0;
  return {kind == Order::kReturn ? Order::kMoveTo : kind,
          location_in(crowd[kOrderPlace], crowd[kOrderZ], agent), followed_target(crowd, agent),
          static_cast<float>(steps) * step_seconds, order::kFights.get(crowd[kOrder][agent]) != 0};
}

Order lasting_order_of(const Crowd& crowd, size_t agent, float step_seconds) {
  const int32_t word = crowd[kLaterOrder].allocated() ? crowd[kLaterOrder][agent] : 0;
  const auto kind = Order::Kind(order::kKind.get(word));
  if (kind != Order::kMoveTo && kind != Order::kFollow) return order_of(crowd, agent, step_seconds);
  return {kind, location_in(crowd[kLaterPlace], crowd[kLaterZ], agent),
          static_cast<uint16_t>(order::kTarget.get(word)), 0, order::kFights.get(word) != 0};
}

std::vector<OrderedGroup> ordered_groups(const Crowd& crowd) {
  std::map<std::tuple<Order::Kind, double, double, double, uint16_t, bool>, OrderedGroup> by_goal;
  for (size_t i = 0; crowd[kOrder].allocated() && i < crowd.size(); ++i) {
    const Order own = order_of(crowd, i, 0);
    const std::tuple goal(own.kind, own.place.x, own.place.y, own.place.z.value_or(0), own.target,
                          own.fights);
    if (own.kind == Order::kNone || (by_goal.size() == kMaxOrdersListed && !by_goal.contains(goal)))
      continue;
    OrderedGroup& group = by_goal[goal];
    group = {own, group.agents + 1, group.centre + get(crowd.position, i)};
  }
  std::vector<OrderedGroup> groups;
  for (const auto& [goal, group] : by_goal)
    groups.push_back(
        {group.order, group.agents, group.centre * (1 / static_cast<double>(group.agents))});
  return groups;
}

}  // namespace hordewire
