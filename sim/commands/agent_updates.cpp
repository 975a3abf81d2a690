#include <algorithm>

#include "proto/schema/reflect.h"
#include "sim/behaviors/strike.h"
#include "sim/commands/convert.h"
#include "sim/commands/describe.h"
#include "sim/commands/edits.h"
#include "sim/commands/selector.h"

namespace hordewire {
namespace {

void change_profile(World& world, size_t agent, size_t profile) {
  if (world.crowd.profile_of(agent) == profile) return;
  world.profiles.count_agents(world.crowd.profile_of(agent), -1);
  world.profiles.count_agents(profile, 1);
  traits::kProfile.set(world.crowd.traits[agent], profile);
  world.crowd.slot[agent] = slot::fallback(world.crowd.id[agent]);
  cancel_strike(world.crowd, agent, world.events);
  world.adopt_profile(agent);
}

void place_at(World& world, size_t agent, Vec2 position) {
  Crowd& crowd = world.crowd;
  set(crowd.position, agent,
      world.level.put_down(position, world.profiles[crowd.profile_of(agent)].body.radius));
  crowd.note_jump(agent);
  set(crowd.velocity, agent, {});
  set(crowd.moved, agent, {});
  if (crowd.knockback.allocated()) set(crowd.knockback, agent, {});
  crowd.stalled[agent] = 0;
}

/// `Update` is `v1::UpdateAgents` or `v1::AgentUpdate`, which have the same fields.
template <class Update>
void apply(World& world, const NameRegistry& registry, const Update& update,
           std::span<const uint32_t> agents) {
  Crowd& crowd = world.crowd;
  if (agents.empty()) return;
  const size_t profile = registry.find_profile(update.profile()).value();
  const uint16_t target = world.targets.find(update.target());
  const uint32_t patrol =
      update.has_patrol() ? world.patrols.add(to_path(update.patrol()), crowd) : 0;
  const TickClock clock{static_cast<uint32_t>(world.tick()), world.settings().tick_hz};
  if (update.has_target()) crowd.enable(crowd.assigned_target);
  if (update.has_user_data()) crowd.enable(crowd.user_data);
  for (const uint32_t i : agents) {
    if (update.has_user_data()) crowd.user_data[i] = update.user_data();
    if (update.has_profile()) change_profile(world, i, profile);
    if (update.has_target()) crowd.assigned_target[i] = target;
    if (update.has_position()) place_at(world, i, to_vec2(update.position()));
    if (update.has_facing_deg())
      crowd.facing[i] = static_cast<float>(to_turns(update.facing_deg()));
    if (update.has_stun_seconds()) stun(crowd, i, update.stun_seconds(), clock, world.events);
    if (update.has_speed_scale()) world.set_speed_scale(i, update.speed_scale());
    if (update.has_target() || update.has_position() || update.has_patrol()) world.replan(i);
  }
  if (update.has_patrol()) start_patrol(crowd, world.profiles, agents, patrol);
}

}  // namespace

void update_agents(World& world, NameRegistry& registry, const v1::UpdateAgents& update) {
  v1::Selector selector = update.agents();
  for (const v1::AgentUpdate& own : update.each()) selector.add_ids(own.id());
  std::vector<uint32_t> agents = select(world, registry, selector);
  if (update.each().empty()) {
    apply(world, registry, update, agents);
  } else {
    order_by_id(world.crowd, agents);
  }
  for (const v1::AgentUpdate& own : update.each()) {
    apply(world, registry, own, std::ranges::equal_range(agents, own.id(), {}, [&](uint32_t i) {
            return world.crowd.id[i];
          }));
  }
  collect_events(world, registry);
}

}  // namespace hordewire
