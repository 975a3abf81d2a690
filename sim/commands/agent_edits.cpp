
#include "proto/schema/reflect.h"
#include "sim/commands/convert.h"
#include "sim/commands/describe.h"
#include "sim/commands/edits.h"

namespace hordewire {
namespace {

/// `Update` is `v1::UpdateAgents` or `v1::AgentUpdate`, which have the same fields.
template <class Update>
AgentUpdate to_update(const World& world, const NameRegistry& registry, const Update& in) {
  AgentUpdate update;
  if (in.has_user_data()) update.user_data = in.user_data();
  if (in.has_profile()) update.profile = registry.find_profile(in.profile());
  if (in.has_target()) update.target = world.targets().find(in.target());
  if (in.has_position()) update.position = to_location(in.position());
  if (in.has_facing_deg()) update.facing_turns = to_turns(in.facing_deg());
  if (in.has_stun_seconds()) update.stun_seconds = in.stun_seconds();
  if (in.has_speed_scale()) update.speed_scale = in.speed_scale();
  update.speed_seconds = in.speed_seconds();
  if (in.has_order()) update.order = to_order(in.order(), world.targets());
  if (in.has_health()) update.health = in.health();
  if (in.has_patrol()) update.patrol = to_path(in.patrol());
  return update;
}

}  // namespace

void spawn(World& world, NameRegistry& registry, const v1::Spawn& spawn, v1::SpawnResult& result) {
  SpawnRequest request = to_spawn_request(world, registry, spawn);
  store::v1::Spawner* owner =
      spawn.spawner().empty() ? nullptr : &registry.spawners.at(spawn.spawner());
  if (owner) request.spawner = owner->number();
  const std::vector<uint32_t> ids = world.spawn(request);
  if (owner) owner->set_spawned(owner->spawned() + ids.size());
  result.mutable_ids()->Add(ids.begin(), ids.end());
  result.set_shortfall(
      static_cast<uint32_t>(std::max(request.count, request.positions.size()) - ids.size()));
}

void despawn(World& world, const NameRegistry& registry, const v1::Despawn& despawn,
             ReplyAllowance& allowance, v1::DespawnResult& result) {
  const std::vector<uint32_t> agents = world.select(to_filter(world, registry, despawn.agents()));
  std::vector<uint32_t> listed = agents;
  order_by_id(world.crowd(), listed, allowance.take_removed(agents.size()));
  for (const uint32_t index : listed)
    describe_agent(world, registry, AgentSample::of(world.crowd(), index), *result.add_removed());
  result.set_count(static_cast<uint32_t>(agents.size()));
  world.despawn(agents, despawn.reason());
}

void update_agents(World& world, const NameRegistry& registry, const v1::UpdateAgents& update) {
  world.update_agents(world.select(to_filter(world, registry, update.agents())),
                      to_update(world, registry, update));
  for (const v1::AgentUpdate& own : update.each()) {
    if (const std::optional<size_t> index = world.find_agent(own.id()))
      world.update_agents(std::array{static_cast<uint32_t>(*index)},
                          to_update(world, registry, own));
  }
}

void impulse(World& world, const NameRegistry& registry, const v1::Impulse& impulse) {
  Impulse push{.velocity = to_vec2(impulse.velocity()), .strength = impulse.strength()};
  if (impulse.has_origin()) push.origin = to_vec2(impulse.origin());
  world.push_agents(world.select(to_filter(world, registry, impulse.agents())), push);
}

}  // namespace hordewire
