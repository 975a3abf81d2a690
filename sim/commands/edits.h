#pragma once

// Each of these turns one edit into `World`'s operations. The edit has passed a `Validator`, so
// none can fail.

#include "sim/commands/name_registry.h"
#include "sim/commands/reply_allowance.h"
#include "sim/rewind/lag_compensation.h"
#include "sim/world/world.h"

namespace hordewire {

void set_target(World& world, NameRegistry& registry, const v1::Target& patch);
void move_target(World& world, LagCompensation& lag_compensation, const v1::MoveTarget& in);
/// Gives the target the outline of the obstacle that it names, if that is there.
void link_outline(World& world, const NameRegistry& registry, uint16_t target);

void set_obstacle(World& world, NameRegistry& registry, const v1::Obstacle& patch);
void remove_obstacle(World& world, NameRegistry& registry, const std::string& id);
void set_profile(World& world, NameRegistry& registry, const v1::SetProfile& patch,
                 v1::SetProfileResult& result);
/// Brings the registry up to date with what strikes have done to an obstacle.
void note_damage(NameRegistry& registry, const ObstacleDamaged& damage, uint64_t tick);
/// Does the part of `set_profile` that needs no world. The version rises if anything changes.
void patch_profile(NameRegistry::ProfileEntry& entry, const v1::SetProfile& patch);

void spawn(World& world, NameRegistry& registry, const v1::Spawn& spawn, v1::SpawnResult& result);
void despawn(World& world, const NameRegistry& registry, const v1::Despawn& despawn,
             ReplyAllowance& allowance, v1::DespawnResult& result);
void update_agents(World& world, const NameRegistry& registry, const v1::UpdateAgents& update);
void impulse(World& world, const NameRegistry& registry, const v1::Impulse& impulse);

}  // namespace hordewire
