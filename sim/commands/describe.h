#pragma once

// From the world to messages.

#include "hordewire/v1/stream.pb.h"
#include "proto/schema/reflect.h"
#include "sim/commands/name_registry.h"
#include "sim/rewind/poses.h"
#include "sim/world/world.h"

namespace hordewire {

/// A flat room leaves out a height of 0.
inline void describe_spot(const Level& level, Spot spot, v1::Vec2& out) {
  assign(out, spot, level.floors() != nullptr);
}
void describe_agent(const World& world, const NameRegistry& registry, const AgentSample& agent,
                    v1::Agent& out);
/// What is left of it from point `from` on.
void describe_path(const Path& path, size_t from, v1::Path& out);
/// Moves the world's events into the registry's `changes`, as numbered messages.
void collect_events(World& world, NameRegistry& registry);
void describe_profile(const World& world, const NameRegistry& registry, size_t index,
                      v1::ProfileInfo& out);
void describe_order(const World& world, const Order& order, v1::Order& out);
void describe_shot(const Shot& shot, v1::Fire& out);
void describe_target(const World& world, const Target& target, v1::Target& out);

}  // namespace hordewire
