#include <variant>

#include "proto/schema/reflect.h"
#include "sim/commands/describe.h"
#include "sim/commands/queries.h"
#include "sim/state/crossing.h"

namespace hordewire {
namespace {

v1::Ignorance ignorance_of(const Explanation& found) {
  if (found.quarry != quarry::kNone) return v1::IGNORANCE_NONE;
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

v1::Fight fight_of(const Explanation& found) {
  switch (found.quarry) {
    case quarry::kNone: return v1::FIGHT_NONE;
    case quarry::kMarch: return v1::FIGHT_MARCHING;
    case quarry::kBarricade: return v1::FIGHT_BREAKING_THROUGH;
    case quarry::kOutline: return v1::FIGHT_BESIEGING;
    default: return v1::FIGHT_ENEMY_IN_RANGE;
  }
}

v1::Tier tier_of(const Explanation& found, LevelOfDetail detail) {
  if (found.target == Targets::kNone) return v1::TIER_CHEAP;
  if (found.nearer_agents < detail.full_agents) return v1::TIER_FULL;
  return found.nearer_agents < detail.full_agents + detail.reduced_agents ? v1::TIER_REDUCED
                                                                          : v1::TIER_CHEAP;
}

/// A behaviour that names a field which the schema lacks has a bug.
const Field* field_named(const Message& message, std::string_view name) {
  const Field* field = message.GetDescriptor()->FindFieldByName(std::string(name));
  HORDEWIRE_REQUIRE(field != nullptr);
  return field;
}

void set_vector(Message& message, const Field* field, Vec2 value) {
  assign(dynamic_cast<v1::Vec2&>(*message.GetReflection()->MutableMessage(&message, field)), value);
}

/// Writes one fact into the field that has its name.
struct FactWriter {
  void operator()(bool flag) const { out.SetBool(&result, field, flag); }
  void operator()(double number) const { out.SetDouble(&result, field, number); }
  void operator()(Vec2 point) const { set_vector(result, field, point); }
  void operator()(const std::vector<uint32_t>& ids) const {
    for (const uint32_t id : ids) out.AddUInt32(&result, field, id);
  }
  void operator()(Explanation::ObstacleHandle obstacle) const {
    out.SetString(&result, field, registry.obstacle_ids[obstacle.handle]);
  }

  const NameRegistry& registry;
  v1::ExplainResult& result;
  const Field* field;
  const google::protobuf::Reflection& out = *v1::ExplainResult::GetReflection();
};

void explain_rules(const World& world, const NameRegistry& registry, size_t agent,
                   v1::ExplainResult& result) {
  const Crowd& crowd = world.crowd();
  if (const Order order = order_of(crowd, agent, world.settings().step_seconds());
      order.kind != Order::kNone)
    describe_order(world, order, *result.mutable_order());
  if (crowd[kSpawner].allocated()) result.set_spawner(registry.spawner_id(crowd[kSpawner][agent]));
  if (crowd.is_crossing(agent) || is_bound_for_a_lane(crowd, agent)) {
    if (const LinkLane* lane = world.level().links().find(crowd[kLane][agent]))
      result.set_link(lane->link->id);
  }
  for (const auto& [bounds, handle] : world.level().zones()) {
    const Obstacle& of = world.level().obstacle(handle);
    if (of.zone->profiles[crowd.profile_of(agent)] &&
        of.shape.contains(get(crowd.position, agent)) && of.heights.holds_floor(crowd.z_of(agent)))
      result.add_zones(of.id);
  }
}

}  // namespace

void explain(const World& world, const NameRegistry& registry, const v1::Explain& query,
             v1::ExplainResult& result) {
  const size_t agent = world.find_agent(query.id()).value();
  const Explanation found = world.explain(agent);
  result.set_team(registry.team_of(world.crowd().profile_of(agent)));
  result.set_fight(fight_of(found));
  result.set_enemy(found.enemy);
  explain_rules(world, registry, agent, result);
  result.set_state(static_cast<v1::AgentState>(found.state));
  result.set_target(world.targets()[found.target].id);
  result.set_tier(tier_of(found, world.settings().detail));
  result.set_why_not(ignorance_of(found));
  result.set_informed(result.why_not() == v1::IGNORANCE_NONE);
  result.set_detour(static_cast<v1::Detour>(found.detour));
  for (const auto& [name, value] : found.facts)
    std::visit(FactWriter{registry, result, field_named(result, name)}, value);

  v1::Steering& steering = *result.mutable_steering();
  for (const Field* term : fields_of(*v1::Steering::descriptor())) set_vector(steering, term, {});
  for (const auto& [name, vector] : found.terms)
    set_vector(steering, field_named(steering, name), vector);
  assign(*result.mutable_blend(), found.blend);
}

}  // namespace hordewire
