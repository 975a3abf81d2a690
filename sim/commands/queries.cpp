#include "sim/commands/queries.h"

#include "proto/schema/patch.h"
#include "sim/commands/convert.h"
#include "sim/commands/describe.h"
#include "sim/commands/selector.h"

namespace hordewire {
namespace {

v1::Ignorance ignorance_of(const Explanation& found) {
  if (found.target == Targets::kNone) return v1::IGNORANCE_NO_TARGET;
  if (found.awareness == Awareness::kInformed) return v1::IGNORANCE_NONE;
  if (found.awareness == Awareness::kLost) return v1::IGNORANCE_LOST;
  switch (found.sight) {
    case Sight::kAbsent: return v1::IGNORANCE_NO_TARGET;
    case Sight::kTooFar: return v1::IGNORANCE_TOO_FAR;
    case Sight::kOutsideFov: return v1::IGNORANCE_OUTSIDE_FOV;
    case Sight::kBlocked: return v1::IGNORANCE_BLOCKED;
    case Sight::kVisible: break;
  }
  return v1::IGNORANCE_NOT_LOOKED;
}

v1::Tier tier_of(const Explanation& found, LevelOfDetail detail) {
  if (found.target == Targets::kNone) return v1::TIER_CHEAP;
  if (found.nearer_agents < detail.full_agents) return v1::TIER_FULL;
  return found.nearer_agents < detail.full_agents + detail.reduced_agents ? v1::TIER_REDUCED
                                                                          : v1::TIER_CHEAP;
}

void describe_steering(const SteeringTerms& terms, v1::Steering& out) {
  assign(*out.mutable_approach(), terms.approach);
  assign(*out.mutable_prediction(), terms.prediction);
  assign(*out.mutable_orbit(), terms.orbit);
  assign(*out.mutable_out_of_sight(), terms.out_of_sight);
  assign(*out.mutable_cohesion(), terms.cohesion);
  assign(*out.mutable_idle(), terms.idle);
  assign(*out.mutable_avoid_bounds(), terms.avoid_bounds);
}

}  // namespace

void list_agents(const World& world, const NameRegistry& registry, const v1::ListAgents& listing,
                 ReplyAllowance& allowance, v1::ListAgentsResult& result) {
  std::vector<uint32_t> indices =
      select(world, registry, listing.has_agents() ? listing.agents() : everybody());
  std::erase_if(indices, [&](uint32_t i) { return world.crowd.id[i] <= listing.after_id(); });
  order_by_id(world.crowd, indices, or_default(listing, &v1::ListAgents::has_limit).limit());
  if (!allowance.take(indices.size())) return;
  for (const uint32_t index : indices) {
    describe_agent(world, registry, AgentSample::of(world.crowd, index), *result.add_agents());
  }
}

void list_targets(const World& world, ReplyAllowance& allowance, v1::ListTargetsResult& result) {
  if (!allowance.take(world.targets.by_id().size())) return;
  for (const auto& [id, index] : world.targets.by_id())
    describe_target(world.targets[index], *result.add_targets());
}

void line_of_sight(const World& world, const v1::LineOfSightQuery& query,
                   v1::LineOfSightResult& result) {
  const Vec2 from = to_vec2(query.from());
  const Vec2 to = to_vec2(query.to());
  result.set_visible(
      (!query.has_max_distance() || is_within_sight(to - from, query.max_distance())) &&
      world.level.clear_sight(from, to, to_tags(query.obstacle_tags())));
}

void explain(const World& world, const NameRegistry& registry, const v1::Explain& query,
             v1::ExplainResult& result) {
  const size_t agent = world.crowd.find(query.id()).value();
  const Vec2 position = get(world.crowd.position, agent);
  const Explanation found = world.explain(agent);
  result.set_state(static_cast<v1::AgentState>(found.state));
  result.set_target(world.targets[found.target].id);
  result.set_tier(tier_of(found, world.settings().detail));
  result.set_holds_slot(found.holds_slot);
  result.set_why_not(ignorance_of(found));
  result.set_informed(result.why_not() == v1::IGNORANCE_NONE);
  result.mutable_leaders()->Add(found.leaders.begin(), found.leaders.end());
  if (const auto& way = found.steering.to_place) assign(*result.mutable_slot(), position + *way);
  if (const auto& way = found.steering.to_predicted)
    assign(*result.mutable_predicted_point(), position + *way);
  if (found.waypoint) assign(*result.mutable_route_point(), *found.waypoint);
  result.set_detour(static_cast<v1::Detour>(found.detour));
  result.set_ground_cost(found.ground_cost);
  result.set_right_of_way(found.right_of_way);
  if (found.avoided_obstacle)
    result.set_avoided_obstacle(registry.obstacle_ids[*found.avoided_obstacle]);
  describe_steering(found.steering, *result.mutable_steering());
  assign(*result.mutable_blend(), found.steering.blend);
}

}  // namespace hordewire
