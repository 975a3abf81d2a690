#include "sim/world/spawning.h"

#include <algorithm>
#include <numeric>

#include "sim/state/health.h"

namespace hordewire {
namespace {

constexpr int64_t kWorkOfACast = 10;
constexpr int64_t kWorkOfASample = 5;
constexpr int64_t kSpawnersRouteBudgetCells = 100'000;

std::vector<Vec2> goals_of(const WorldState& state, const SpawnRequest& request) {
  if (request.needs_route) return {request.area->center};
  if (request.order.kind == Order::kMoveTo || request.order.kind == Order::kInvestigate)
    return {request.order.place};
  const uint16_t chosen =
      request.order.kind == Order::kFollow ? request.order.target : request.target;
  std::vector<Vec2> goals;
  for (uint16_t index = 1; size_t{index} < state.targets.span(); ++index) {
    const Target& target = state.targets[index];
    const bool counts = chosen != Targets::kNone
                            ? index == chosen
                            : state.profiles[request.profile].is_hostile_to(target.team);
    if (!target.active || !counts) continue;
    goals.push_back(target.position);
    if (!target.outline) continue;
    const Shape& base = state.level.obstacle(*target.outline).shape;
    std::ranges::copy(base.rim(1, std::max(1.0, base.outline_m() / 16)), std::back_inserter(goals));
  }
  return goals;
}

std::vector<Vec2> scatter(const WorldState& state, const SpawnRequest& request,
                          const std::function<bool(Vec2)>& is_free) {
  constexpr size_t kSamplesInAnArea = 1 << 16;
  const uint64_t seed = scramble(scramble(state.settings.seed + state.tick) + request.spawner);
  const size_t tries = 8 * request.count + 24;
  std::vector<Vec2> points;
  for (size_t i = 0; i < tries && points.size() < request.count; ++i) {
    const Vec2 point =
        request.area
            ? request.area->sample(scramble(seed + i) % kSamplesInAnArea, kSamplesInAnArea, seed)
            : request.positions[(request.first_position + i) % request.positions.size()];
    if (is_free(point)) points.push_back(point);
  }
  return points;
}

/// `walker_radius` is that of the body which must have a route.
std::vector<Vec2> choose_points(const WorldState& state, Pipeline& pipeline,
                                const SpawnRequest& request, double walker_radius, int64_t& work) {
  const Profile& profile = state.profiles[request.profile];
  const Level& level = state.level.view(profile.view);
  const double radius = profile.body.radius;
  std::optional<Reachability> routes;
  if (request.needs_route || request.reachable) {
    Reachability::Question question{goals_of(state, request), profile.breaks_obstacles()};
    if (question.goals.empty()) return {};
    if (request.scatters) question.budget_cells = kSpawnersRouteBudgetCells;
    if (state.level.blocks_anything())
      routes.emplace(
          pipeline.reachability(FlowFieldKey::size_of(walker_radius, profile.view), question));
  }
  const auto is_free = [&](Vec2 point) {
    work += kWorkOfASample;
    if (!request.area) point = level.put_down(point, radius);
    return (!request.area || level.fits(point, radius)) &&
           (!request.hidden || is_hidden(state, point, radius, work)) &&
           (!routes || routes->has_route_from(point));
  };

  std::vector<Vec2> points;
  if (request.scatters) {
    points = scatter(state, request, is_free);
  } else if (request.area) {
    points = fill_area(*request.area, request.count, scramble(state.settings.seed) + state.ids_used,
                       is_free);
  } else {
    std::ranges::copy_if(request.positions, std::back_inserter(points), [&](Vec2 point) {
      return (!request.hidden && !routes) || is_free(point);
    });
  }
  for (size_t i = 0; !request.area && i < points.size(); ++i)
    points[i] = level.put_down(points[i], radius);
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

bool is_hidden(const WorldState& state, Vec2 point, double radius, int64_t& work) {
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
      if (state.level.clear_sight(target.position + shift * (kMarginM / reach), point + shift, {}))
        return false;
    }
  }
  return true;
}

std::vector<Vec2> find_spawn_points(const WorldState& state, Pipeline& pipeline,
                                    const SpawnRequest& request, int64_t& work) {
  // A boss still comes for a player who is behind a door that only its minions fit through.
  constexpr double kOrdinaryRadiusM = 0.4;
  const double radius = state.profiles[request.profile].body.radius;
  std::vector<Vec2> points = choose_points(state, pipeline, request, radius, work);
  const bool tries_smaller =
      points.empty() && request.needs_route && !request.reachable &&
      FlowFieldKey::size_of(radius) > FlowFieldKey::size_of(kOrdinaryRadiusM);
  return tries_smaller ? choose_points(state, pipeline, request, kOrdinaryRadiusM, work) : points;
}

std::vector<uint32_t> append_agents(WorldState& state, const SpawnRequest& request,
                                    std::span<const Vec2> points) {
  Crowd& crowd = state.crowd;
  HORDEWIRE_REQUIRE(crowd.size() + points.size() <= kMaxAgents);
  std::vector<uint32_t> ids = take_ids(state, points.size());
  const size_t first = crowd.grow(points.size());
  if (request.target != Targets::kNone) crowd.enable(crowd.assigned_target);
  if (request.user_data != 0) crowd.enable(crowd.user_data);
  if (request.spawner != 0) crowd.enable(crowd[kSpawner]);
  const uint32_t patrol = state.patrols.add(request.patrol, crowd);

  for (size_t n = 0, i = first; n < points.size(); ++n, ++i) {
    crowd.id[i] = ids[n];
    set(crowd.position, i, points[n]);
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
