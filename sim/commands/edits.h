#pragma once

// Each applies a command that a `Validator` has passed, and cannot fail.

#include "sim/commands/name_registry.h"
#include "sim/commands/reply_allowance.h"
#include "sim/world/world.h"

namespace hordewire {

void set_target(World& world, NameRegistry& registry, const v1::Target& patch);
void move_target(World& world, const v1::MoveTarget& move);
void remove_target(World& world, NameRegistry& registry, const v1::RemoveTarget& removal);
/// Counts a tick against each target's `idle_timeout`, and returns the ids of those that it ends.
std::vector<std::string> count_idle_tick(World& world);

void set_obstacle(World& world, NameRegistry& registry, const v1::Obstacle& patch);
void remove_obstacle(World& world, NameRegistry& registry, const std::string& id);
void set_profile(World& world, NameRegistry& registry, const v1::SetProfile& patch,
                 v1::SetProfileResult& result);
/// The part of `set_profile` that needs no world. The version rises if anything changes.
void patch_profile(NameRegistry::ProfileEntry& entry, const v1::SetProfile& patch);

void spawn(World& world, NameRegistry& registry, const v1::Spawn& spawn, v1::SpawnResult& result);
/// Returns the ids of those that it removed.
std::vector<uint32_t> despawn(World& world, NameRegistry& registry, const v1::Despawn& despawn,
                              ReplyAllowance& allowance, v1::DespawnResult& result);
void update_agents(World& world, NameRegistry& registry, const v1::UpdateAgents& update);
void impulse(World& world, const NameRegistry& registry, const v1::Impulse& impulse);

}  // namespace hordewire
