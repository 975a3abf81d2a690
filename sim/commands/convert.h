#pragma once

// Between messages and the plain structs that the tick reads. Messages have been validated.

#include "hordewire/v1/commands.pb.h"
#include "sim/area.h"
#include "sim/commands/catalog.h"
#include "sim/history/poses.h"
#include "sim/world.h"

namespace hordewire {

inline double to_turns(double degrees) { return wrap_turns(degrees / 360); }

/// Requires every parameter present.
Profile to_profile(const v1::Profile& message);
/// Requires a shape.
Shape to_shape(const v1::Obstacle& message);
Shape to_shape(const v1::Box& box);
Tags to_tags(const google::protobuf::RepeatedPtrField<std::string>& names);
Path to_path(const v1::Path& message);
Area to_area(const v1::Area& message, const Targets& targets);

void describe_agent(const World& world, const Catalog& catalog, const Sighting& agent,
                    v1::Agent& out);
/// What is left of it from point `from` on.
void describe_path(const Path& path, size_t from, v1::Path& out);
/// Moves what the world has noted into the catalog's events. Targets must still be as they were.
void collect_events(World& world, Catalog& catalog);
void describe_target(const Target& target, v1::Target& out);

/// Sets the `bounds` of `message`, unless `ground` is the whole world.
void describe_bounds(const Rect& ground, auto& message) {
  if (ground.size() == Rect::around({}, kMaxCoordinateM).size()) return;
  assign(*message.mutable_bounds()->mutable_min(), ground.min);
  assign(*message.mutable_bounds()->mutable_max(), ground.max);
}

}  // namespace hordewire
