
#include "proto/schema/patch.h"
#include "sim/commands/convert.h"
#include "sim/commands/describe.h"
#include "sim/commands/queries.h"
#include "sim/rewind/spatial_queries.h"
#include "sim/world/route_meter.h"

namespace hordewire {
namespace {

RewoundState state_for(const Search& search, const auto& query) {
  return search.lag_compensation.at(
      search.world, query.has_at_tick() ? std::optional(query.at_tick()) : std::nullopt);
}

AgentFilter filter_of(const Search& search, const auto& query) {
  return query.has_filter() ? to_filter(search.world, search.registry, query.filter())
                            : AgentFilter();
}

void describe_found(const Search& search, const RewoundState& state,
                    std::span<const AgentSample> found, v1::FoundAgents& result) {
  result.set_at_tick(state.tick);
  if (!search.allowance.take(found.size())) return;
  RouteMeter meter(search.world);
  for (const AgentSample& agent : found) {
    v1::Agent& out = *result.add_agents();
    describe_agent(search.world, search.registry, agent, out);
    const Crowd& crowd = search.world.crowd();
    const bool is_in_place = agent.index < crowd.size() && crowd.id[agent.index] == agent.id;
    const std::optional<size_t> index =
        is_in_place ? agent.index : search.world.find_agent(agent.id);
    if (const auto metres = index ? meter.distance_left(*index) : std::nullopt)
      out.set_route_distance(static_cast<float>(*metres));
  }
}

}  // namespace

void Search::raycast(const v1::Raycast& query, v1::RaycastResult& result) const {
  const RewoundState state = state_for(*this, query);
  const Ray ray = to_ray(query, world.level());
  const auto [hits, wall] = cast_ray(state, ray, filter_of(*this, query));

  const bool has_heights =
      world.level().floors() || query.origin().has_z() || query.direction().has_z();
  const auto describe = [&](Spot point, v1::Vec2& out) {
    has_heights ? assign(out, point, true) : assign(out, point);
  };
  result.set_at_tick(state.tick);
  if (wall) {
    result.mutable_wall()->set_id(registry.obstacle_ids[wall->obstacle]);
    result.mutable_wall()->set_distance(wall->distance * ray.stretch());
    describe(ray.at(wall->distance), *result.mutable_wall()->mutable_point());
  }
  if (!allowance.take(hits.size())) return;
  for (const auto& [agent, distance, point] : hits) {
    v1::Hit& hit = *result.add_hits();
    hit.set_id(agent.id);
    hit.set_distance(distance * ray.stretch());
    describe(point, *hit.mutable_point());
    hit.set_user_data(agent.user_data);
    hit.set_alive_now(state.is_alive_now(agent.id));
  }
}

void Search::overlap(const v1::Overlap& query, v1::FoundAgents& result) const {
  const RewoundState state = state_for(*this, query);
  OverlapQuery typed{.area = to_area(query.area(), world.targets()),
                     .after_id = query.after_id(),
                     .limit = or_default(query, &v1::Overlap::has_limit).limit()};
  if (query.has_visible_from())
    typed.visible_from = world.level().eye_at(to_location(query.visible_from()));
  describe_found(*this, state, find_overlapping(state, typed, filter_of(*this, query)), result);
}

void Search::nearest(const v1::Nearest& query, v1::FoundAgents& result) const {
  const RewoundState state = state_for(*this, query);
  const std::vector<AgentSample> found = find_nearest(
      state, to_location(query.position()), or_default(query, &v1::Nearest::has_count).count(),
      or_default(query, &v1::Nearest::has_max_distance).max_distance(), filter_of(*this, query));
  describe_found(*this, state, found, result);
}

}  // namespace hordewire
