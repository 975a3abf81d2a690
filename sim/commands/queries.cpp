#include "sim/commands/queries.h"

#include "proto/schema/patch.h"
#include "sim/behaviors/line_of_sight.h"
#include "sim/commands/convert.h"
#include "sim/commands/describe.h"
#include "sim/world/route_meter.h"

namespace hordewire {

void list_agents(const World& world, const NameRegistry& registry, const v1::ListAgents& listing,
                 ReplyAllowance& allowance, v1::ListAgentsResult& result) {
  std::vector<uint32_t> indices = world.select(
      listing.has_agents() ? to_filter(world, registry, listing.agents()) : AgentFilter());
  std::erase_if(indices, [&](uint32_t i) { return world.crowd().id[i] <= listing.after_id(); });
  order_by_id(world.crowd(), indices, or_default(listing, &v1::ListAgents::has_limit).limit());
  if (!allowance.take(indices.size())) return;
  RouteMeter meter(world);
  for (const uint32_t index : indices) {
    v1::Agent& out = *result.add_agents();
    describe_agent(world, registry, AgentSample::of(world.crowd(), index), out);
    if (const auto metres = meter.distance_left(index))
      out.set_route_distance(static_cast<float>(*metres));
  }
}

void list_targets(const World& world, ReplyAllowance& allowance, v1::ListTargetsResult& result) {
  if (!allowance.take(world.targets().by_id().size())) return;
  for (const auto& [id, index] : world.targets().by_id())
    describe_target(world, world.targets()[index], *result.add_targets());
}

void list_orders(const World& world, ReplyAllowance& allowance, v1::ListOrdersResult& result) {
  const std::vector<OrderedGroup> groups = ordered_groups(world.crowd());
  if (!allowance.take(groups.size())) return;
  for (const auto& [order, agents, centre] : groups) {
    v1::OrderedGroup& out = *result.add_groups();
    describe_order(world, order, *out.mutable_order());
    out.set_agents(static_cast<uint32_t>(agents));
    assign(*out.mutable_center(), centre);
  }
}

void line_of_sight(const World& world, const v1::LineOfSightQuery& query,
                   v1::LineOfSightResult& result) {
  const Spot from = world.level().eye_at(to_location(query.from()));
  const Spot to = world.level().eye_at(to_location(query.to()));
  result.set_visible(
      (!query.has_max_distance() || is_within_sight(to - from, query.max_distance())) &&
      world.level().clear_line(from, to, to_tags(query.obstacle_tags())));
}

}  // namespace hordewire
