#pragma once

// From messages to the plain structs that the tick reads. Messages have been validated.

#include "hordewire/v1/commands.pb.h"
#include "sim/commands/name_registry.h"
#include "sim/level/area.h"
#include "sim/rewind/spatial_queries.h"
#include "sim/world/world.h"

namespace hordewire {

inline double to_turns(double degrees) { return wrap_turns(degrees / 360); }

/// The obstacle must have a shape.
Shape to_shape(const v1::Obstacle& message);
Shape to_shape(const v1::Box& box);
Tags to_tags(const google::protobuf::RepeatedPtrField<std::string>& names);
Order to_order(const v1::Order& message, const Targets& targets);
Zone to_zone(const v1::Zone& message, const NameRegistry& registry);
Shot to_shot(const v1::Fire& message);
/// Requires that every name in it exists.
SpawnRequest to_spawn_request(const World& world, const NameRegistry& registry,
                              const v1::Spawn& spawn);
Ray to_ray(const v1::Raycast& message, const Level& level);
OffMeshLink to_link(const v1::Link& message, const NameRegistry& registry);
/// With no range, heights on the points of its shape pick the floor that they are on.
HeightRange heights_of(const v1::Obstacle& message);
Path to_path(const v1::Path& message);
Area to_area(const v1::Area& message, const Targets& targets);

/// An empty selector admits nobody.
AgentFilter to_filter(const World& world, const NameRegistry& registry,
                      const v1::Selector& selector);

}  // namespace hordewire
