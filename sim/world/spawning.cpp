#include "sim/world/spawning.h"

#include <algorithm>
#include <numeric>

#include "sim/state/health.h"

namespace hordewire {
namespace {

std::vector<Vec2> points_in_area(const WorldState& state, Pipeline& pipeline,
                                 const SpawnRequest& request, double radius) {
  const Area& area = *request.area;
  const uint64_t seed = scramble(state.settings.seed) + state.ids_used;
  const uint16_t view = state.profiles[request.profile].view;
  const auto fits = [&](Vec2 point) { return state.level.view(view).fits(point, radius); };
  if (!request.needs_route || !state.level.blocks_anything())
    return fill_area(area, request.count, seed, fits);

  const auto fill_for = [&](double walker_radius) {
    Reachability ground =
        pipeline.reachability(FlowFieldKey::size_of(walker_radius, view), area.center);
    return fill_area(area, request.count, seed,
                     [&](Vec2 point) { return fits(point) && ground.has_route_from(point); });
  };
  // A boss still comes for a player who is behind a door that only its minions fit through.
  constexpr double kOrdinaryRadiusM = 0.4;
  std::vector<Vec2> points = fill_for(radius);
  return points.empty() && FlowFieldKey::size_of(radius) > FlowFieldKey::size_of(kOrdinaryRadiusM)
             ? fill_for(kOrdinaryRadiusM)
             : points;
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

std::vector<Vec2> find_spawn_points(const WorldState& state, Pipeline& pipeline,
                                    const SpawnRequest& request) {
  const double radius = state.profiles[request.profile].body.radius;
  if (request.area) return points_in_area(state, pipeline, request, radius);
  std::vector<Vec2> points;
  for (const Vec2 position : request.positions)
    points.push_back(
        state.level.view(state.profiles[request.profile].view).put_down(position, radius));
  return points;
}

std::vector<uint32_t> append_agents(WorldState& state, const SpawnRequest& request,
                                    std::span<const Vec2> points) {
  Crowd& crowd = state.crowd;
  HORDEWIRE_REQUIRE(crowd.size() + points.size() <= kMaxAgents);
  std::vector<uint32_t> ids = take_ids(state, points.size());
  const size_t first = crowd.grow(points.size());
  if (request.target != Targets::kNone) crowd.enable(crowd.assigned_target);
  if (request.user_data != 0) crowd.enable(crowd.user_data);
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
    if (request.health) set_health(crowd, i, state.profiles[request.profile], *request.health);
  }
  if (patrol != Patrols::kNone) {
    std::vector<uint32_t> group(points.size());
    std::iota(group.begin(), group.end(), first);
    start_patrol(crowd, state.profiles, group, patrol);
  }
  state.profiles.count_agents(request.profile, std::ssize(points));
  return ids;
}

}  // namespace hordewire
