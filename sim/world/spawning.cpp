#include "sim/world/spawning.h"

#include <algorithm>
#include <numeric>

#include "sim/state/health.h"

namespace hordewire {
namespace {

constexpr int64_t kWorkOfACast = 10;
constexpr int64_t kWorkOfASample = 5;
constexpr int64_t kSpawnersRouteBudgetCells = 100'000;

std::vector<Spot> goals_of(const WorldState& state, const SpawnRequest& request) {
  if (request.needs_route) return {*request.needs_route};
  if (request.order.kind == Order::kMoveTo || request.order.kind == Order::kInvestigate)
    return {state.level.locate(request.order.place)};
  const uint16_t chosen =
      request.order.kind == Order::kFollow ? request.order.target : request.target;
  std::vector<Spot> goals;
  for (uint16_t index = 1; size_t{index} < state.targets.span(); ++index) {
    const Target& target = state.targets[index];
    const bool counts = chosen != Targets::kNone
                            ? index == chosen
                            : state.profiles[request.profile].is_hostile_to(target.team);
    if (!target.active || !counts) continue;
    goals.push_back(target.spot());
    if (!target.outline) continue;
    const Shape& base = state.level.obstacle(*target.outline).shape;
    for (const Vec2 point : base.rim(1, std::max(1.0, base.outline_m() / 16)))
      goals.push_back({point, target.anchor.z});
  }
  return goals;
}

/// `find_listed(point, found)` is for one of the request's positions what `find_free` is for its
/// area.
std::vector<Footing> scatter(const WorldState& state, const SpawnRequest& request,
                             const FreeGround& find_free, auto find_listed) {
  constexpr size_t kSamplesInAnArea = 1 << 16;
  const uint64_t seed = scramble(scramble(state.settings.seed + state.tick) + request.spawner);
  const size_t tries = 8 * request.count + 24;
  std::vector<Footing> points;
  std::vector<Footing> found;
  for (size_t i = 0; i < tries && points.size() < request.count; ++i) {
    found.clear();
    request.area
        ? find_free(
              request.area->sample(scramble(seed + i) % kSamplesInAnArea, kSamplesInAnArea, seed),
              found)
        : find_listed(request.positions[(request.first_position + i) % request.positions.size()],
                      found);
    if (!found.empty()) points.push_back(found[scramble(seed - i) % found.size()]);
  }
  return points;
}

/// `walker_radius` is that of the body which must have a route.
std::vector<Footing> choose_points(const WorldState& state, Pipeline& pipeline,
                                   const SpawnRequest& request, double walker_radius,
                                   int64_t& work) {
  const Profile& profile = state.profiles[request.profile];
  const Level& level = state.level.view(profile.view);
  const double radius = profile.body.radius;
  std::optional<Reachability> routes;
  if (request.needs_route || request.reachable) {
    Reachability::Question question{goals_of(state, request), profile.breaks_obstacles(),
                                    request.profile};
    if (question.goals.empty()) return {};
    if (request.scatters) question.budget_cells = kSpawnersRouteBudgetCells;
    if (state.level.blocks_anything())
      routes.emplace(
          pipeline.reachability(FlowFieldKey::size_of(walker_radius, profile.view), question));
  }
  const auto will_do = [&](const Footing& ground) {
    return (!request.hidden || is_hidden(state, ground, radius, work)) &&
           (!routes || routes->has_route_from(ground));
  };
  const FreeGround find_free = [&](Vec2 point, std::vector<Footing>& found) {
    work += kWorkOfASample;
    level.for_each_ground(point, [&](const Footing& ground) {
      if (request.area->heights.holds_floor(ground.z) &&
          level.on_floor(ground.floor).fits(point, radius) && will_do(ground))
        found.push_back(ground);
    });
  };
  const auto find_listed = [&](const Location& point, std::vector<Footing>& found) {
    work += kWorkOfASample;
    if (const Footing ground = level.put_down(level.locate(point), radius); will_do(ground))
      found.push_back(ground);
  };
  std::vector<Footing> points;
  if (request.scatters) {
    points = scatter(state, request, find_free, find_listed);
  } else if (request.area) {
    points = fill_area(*request.area, request.count, scramble(state.settings.seed) + state.ids_used,
                       find_free);
  } else {
    for (const Location& point : request.positions) find_listed(point, points);
  }
  work += routes ? routes->work() : 0;
  return points;
}

/// Ids rise from 1. After 2³² they come round again, skipping those still alive.
std::vector<uint32_t> take_ids(WorldState& state, size_t count) {
  std::vector<uint32_t> taken{0};
  if (state.ids_used + count > UINT32_MAX) {
    taken.insert(taken.end(), state.crowd.id.data(), state.crowd.id.data() + state.crowd.size());
    std::ranges::sort(taken);
  }
  std::vector<uint32_t> ids;
  while (ids.size() < count) {
    const auto id = static_cast<uint32_t>(++state.ids_used);
    if (!std::ranges::binary_search(taken, id)) ids.push_back(id);
  }
  return ids;
}

}  // namespace

bool is_hidden(const WorldState& state, Spot point, double radius, int64_t& work) {
  // It and the target both move a little before anybody draws them.
  constexpr double kMarginM = 0.4;
  const double reach = radius + kMarginM;
  for (size_t index = 1; index < state.targets.span(); ++index, ++work) {
    const Target& target = state.targets[index];
    const Vec2 way = point - target.position;
    if (!target.active ||
        (target.sight_distance > 0 && length(way) > target.sight_distance + reach))
      continue;
    work += 3 * kWorkOfACast;
    const Vec2 aside = left_of(unit(way)) * reach;
    for (const Vec2 shift : {Vec2{}, aside, aside * -1}) {
      if (state.level.clear_sight({target.position + shift * (kMarginM / reach), target.anchor.z},
                                  {point + shift, point.z}, {}))
        return false;
    }
  }
  return true;
}

std::vector<Footing> find_spawn_points(const WorldState& state, Pipeline& pipeline,
                                       const SpawnRequest& request, int64_t& work) {
  // A boss still comes for a player who is behind a door that only its minions fit through.
  constexpr double kOrdinaryRadiusM = 0.4;
  const double radius = state.profiles[request.profile].body.radius;
  std::vector<Footing> points = choose_points(state, pipeline, request, radius, work);
  const bool tries_smaller =
      points.empty() && request.needs_route && !request.reachable &&
      FlowFieldKey::size_of(radius) > FlowFieldKey::size_of(kOrdinaryRadiusM);
  return tries_smaller ? choose_points(state, pipeline, request, kOrdinaryRadiusM, work) : points;
}

std::vector<uint32_t> append_agents(WorldState& state, const SpawnRequest& request,
                                    std::span<const Footing> points) {
  Crowd& crowd = state.crowd;
  HORDEWIRE_REQUIRE(crowd.size() + points.size() <= kMaxAgents);
  std::vector<uint32_t> ids = take_ids(state, points.size());
  const size_t first = crowd.grow(points.size());
  if (request.target != Targets::kNone) crowd.enable(crowd.assigned_target);
  if (request.user_data != 0) crowd.enable(crowd.user_data);
  if (request.spawner != 0) crowd.enable(crowd[kSpawner]);
  const uint32_t patrol =
      state.patrols.add(state.level.located(request.patrol, points.front().z), crowd);
  if (state.level.floors()) crowd.enable_all(crowd.z, crowd.floor);

  for (size_t n = 0, i = first; n < points.size(); ++n, ++i) {
    crowd.id[i] = ids[n];
    crowd.stand(i, points[n]);
    crowd.facing[i] = static_cast<float>(request.facing_turns);
    crowd.slot[i] = slot::fallback(ids[n]);
    traits::kProfile.set(crowd.traits[i], request.profile);
    traits::kTarget.set(crowd.traits[i], request.target);
    if (request.target != Targets::kNone) crowd.assigned_target[i] = request.target;
    if (request.user_data != 0) crowd.user_data[i] = request.user_data;
    if (request.spawner != 0) crowd[kSpawner][i] = request.spawner;
    if (request.health) set_health(crowd, i, state.profiles[request.profile], *request.health);
  }
  if (patrol != Patrols::kNone || request.order.kind != Order::kNone) {
    std::vector<uint32_t> group(points.size());
    std::iota(group.begin(), group.end(), first);
    if (patrol != Patrols::kNone) start_patrol(crowd, state.profiles, group, patrol);
    give_order(crowd, state.profiles, state.level, group, request.order,
               state.settings.step_seconds());
  }
  state.profiles.count_agents(request.profile, std::ssize(points));
  return ids;
}

}  // namespace hordewire
