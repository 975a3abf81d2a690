#pragma once

// Each of these turns one edit into `World`'s operations. The edit has passed a `Validator`, so
// none can fail.

#include "proto/schema/patch.h"
#include "sim/commands/name_registry.h"
#include "sim/commands/reply_allowance.h"
#include "sim/rewind/lag_compensation.h"
#include "sim/world/world.h"

namespace hordewire {

/// Clears some fields, and then changes those that `patch` has.
template <class M>
void patch_message(M& message, const M& patch,
                   const google::protobuf::RepeatedPtrField<std::string>& cleared) {
  for (const std::string& path : cleared) clear_field(message, path);
  apply_patch(message, patch);
}

void set_target(World& world, NameRegistry& registry, const v1::Target& patch);
void move_target(World& world, LagCompensation& lag_compensation, const v1::MoveTarget& in);
/// Gives the target the outline of the obstacle that it names, if that is there.
void link_outline(World& world, const NameRegistry& registry, uint16_t target);

/// Notes what a new world's floors were made from.
void set_surface(NameRegistry& registry, const v1::Surface& surface);
void set_obstacle(World& world, NameRegistry& registry, const v1::Obstacle& patch);
void remove_obstacle(World& world, NameRegistry& registry, const std::string& id);
void set_profile(World& world, NameRegistry& registry, const v1::SetProfile& patch,
                 v1::SetProfileResult& result);
/// Brings the registry up to date with what strikes have done to an obstacle.
void note_damage(NameRegistry& registry, const ObstacleDamaged& damage, uint64_t tick);
/// Does the part of `set_profile` that needs no world. The version rises if anything changes.
void patch_profile(NameRegistry::ProfileEntry& entry, const v1::SetProfile& patch);

v1::Link patched_link(v1::Link link, const v1::Link& patch);
/// What a whole link counts for against `kMaxLinkLanes`.
size_t lanes_of(const v1::Link& link);
/// Requires a whole link, and an id and a number that no other has.
void add_link(World& world, NameRegistry& registry, const v1::Link& link, uint32_t number);
void set_link(World& world, NameRegistry& registry, const v1::Link& patch);
void remove_link(World& world, NameRegistry& registry, const std::string& id);

void spawn(World& world, NameRegistry& registry, const v1::Spawn& spawn, v1::SpawnResult& result);
void despawn(World& world, const NameRegistry& registry, const v1::Despawn& despawn,
             ReplyAllowance& allowance, v1::DespawnResult& result);
void update_agents(World& world, const NameRegistry& registry, const v1::UpdateAgents& update);
void impulse(World& world, const NameRegistry& registry, const v1::Impulse& impulse);

}  // namespace hordewire
