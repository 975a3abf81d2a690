#include "sim/world/route_meter.h"

#include "sim/behaviors/field_keys.h"
#include "sim/nav/portals.h"
#include "sim/nav/waypoint_finder.h"

namespace hordewire {

RouteMeter::Rest RouteMeter::trace(FlowFieldKey key, const TieredFlowField& flow, Cell cell) {
  constexpr int32_t kRememberedEveryCells = 8;
  constexpr size_t kMostRemembered = 250'000;
  constexpr size_t kLongestRouteCells = 100'000;
  std::unordered_map<uint64_t, Rest>& known = known_[key];
  std::vector<std::pair<uint64_t, double>> passed;
  Rest rest{.end = cell};
  for (size_t steps = 0; steps < kLongestRouteCells; ++steps) {
    if (rest.end.x % kRememberedEveryCells == 0 || rest.end.y % kRememberedEveryCells == 0) {
      const uint64_t name =
          uint64_t{static_cast<uint32_t>(rest.end.x)} << 32 | static_cast<uint32_t>(rest.end.y);
      if (const auto found = known.find(name); found != known.end()) {
        rest = {rest.length + found->second.length, found->second.end};
        break;
      }
      if (known_count_ + passed.size() < kMostRemembered) passed.emplace_back(name, rest.length);
    }
    const uint8_t mark = flow.field.mark(rest.end);
    const Cell before = rest.end;
    if (const unsigned step = mark - 1U; step < kSteps.size()) {
      rest = {rest.length + FlowField::length_of(step), rest.end + kSteps[step]};
    } else if (mark == FlowField::kSeam) {
      rest.end = owner_of(world_.level(), *flow.grid, rest.end);
    } else if (const auto link = flow.field.crossings.find(rest.end);
               mark == FlowField::kLink && link != flow.field.crossings.end()) {
      rest = {rest.length + link->second.length, link->second.landing};
    }
    if (rest.end == before) break;
  }
  for (const auto& [name, before] : passed) known[name] = {rest.length - before, rest.end};
  known_count_ += passed.size();
  return rest;
}

/// With no `goal`, the way ends where the field does, or else at the agent's waypoint.
std::optional<double> RouteMeter::to_goal(size_t agent, FlowFieldKey key,
                                          std::optional<Spot> goal) {
  const Crowd& crowd = world_.crowd();
  const Vec2 position = get(crowd.position, agent);
  const Profile& profile = world_.profiles()[crowd.profile_of(agent)];
  const Level& level = world_.level().view(profile.view).on_floor(crowd.floor_of(agent));
  const bool is_routed =
      crowd.course_of(agent) == Course::kRouted || crowd.quarry_of(agent) == quarry::kBarricade;
  const TieredFlowField* flow = is_routed ? world_.pipeline().flow_fields().find(key) : nullptr;
  const std::optional<Cell> entry =
      flow ? WaypointFinder(level, *flow->grid, flow->field, position, profile.body.radius).entry()
           : std::nullopt;
  if (!entry || flow->field.mark(*entry) == FlowField::kUnreached) {
    const Vec2 end = goal ? Vec2(*goal) : get(crowd.waypoint, agent);
    const bool is_known_clear = !is_routed && traits::kReplan.get(crowd.traits[agent]) == 0;
    const bool is_clear =
        is_known_clear || !profile.routing.enabled ||
        ((!goal || level.holds(*goal)) && level.passable(position, end, Level::kRayRadiusM));
    return is_clear ? std::optional(length(end - position)) : std::nullopt;
  }

  std::array<Cell, 3> ahead;
  flow->field.trace(*entry, ahead);
  const Rest rest = trace(key, *flow, ahead.back());
  return length(centre_of(ahead.back()) - position) + rest.length / FlowField::kPerMeter +
         (goal ? length(*goal - centre_of(rest.end)) : 0);
}

std::optional<double> RouteMeter::distance_left(size_t agent) {
  const Crowd& crowd = world_.crowd();
  const FieldKeys keys{crowd, world_.profiles(), world_.targets(), world_.level(), agent};
  const Order::Kind order = order_kind(crowd, agent);
  if (crowd.course_of(agent) == Course::kStranded || order == Order::kFlee ||
      crowd.is_crossing(agent))
    return {};
  if (order != Order::kNone && order != Order::kFollow) {
    // One that has turned aside to fight still has all its way to go.
    return order::kThere.get(crowd[kOrder][agent]) != 0
               ? 0
               : to_goal(agent, keys.for_order(), ordered_spot(crowd, world_.level(), agent));
  }
  if (const auto enemy = crowd.enemy_of(agent))
    return length(get(crowd.position, *enemy) - get(crowd.position, agent));
  if (crowd.is_informed(agent) && world_.profiles()[crowd.profile_of(agent)].pursues())
    return to_goal(agent, keys.for_chase(), world_.targets()[crowd.target_of(agent)].spot());
  if (crowd.quarry_of(agent) != quarry::kNone) return to_goal(agent, keys.for_march(), {});

  const uint32_t number = crowd[kPatrol].allocated() ? crowd[kPatrolPoint][agent] : 0;
  if (number == 0) return {};
  const Path& path = world_.patrols()[crowd[kPatrol][agent]];
  if (number > path.points.size()) return {};
  const std::span<const double> along = world_.patrols().distances(crowd[kPatrol][agent]);
  const Spot point = path.points[number - 1].spot();
  const std::optional<double> leg = to_goal(agent, keys.to_place(point), point);
  return leg ? *leg + along[path.points.size() - 1] - along[number - 1] : leg;
}

}  // namespace hordewire
