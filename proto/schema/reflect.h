#pragma once

// What the options in the .proto files say about fields, enums and commands.

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "base/limits.h"
#include "base/result.h"
#include "base/vec2.h"
#include "hordewire/v1/commands.pb.h"

namespace hordewire {

using Message = google::protobuf::Message;
using MessageType = google::protobuf::Descriptor;
using Field = google::protobuf::FieldDescriptor;

/// Returns the name of a field or a type. Protobuf itself gives a string or a view, by its version.
std::string name_of(const auto& descriptor) { return std::string(descriptor.name()); }

const v1::Param& param_of(const Field& field);
std::vector<const Field*> fields_of(const MessageType& type);

/// The items of a map of messages or numbers, in order of key. Protobuf's own order varies.
std::map<std::string, const Message*> entries_of(const Message& message, const Field& map);
/// A field that is a message, or item `index` of such a list.
const Message& child_of(const Message& message, const Field& field, int index);

/// The field called `name` in any letter case, or a fault that suggests another.
Result<const Field*> find_field(const MessageType& type, std::string_view name);

/// The member of the oneof that is set, or null for a command that this version does not know.
const Field* field_of(const v1::Command& command);
const v1::CommandInfo& info_of(const Field& command);
v1::CommandKind kind_of(const v1::Command& command);
std::vector<const Field*> command_fields();

/// An enum value as users see it: AGENT_STATE_IDLE is "idle".
std::string short_name(const google::protobuf::EnumValueDescriptor& value);
std::vector<std::string> short_names(const google::protobuf::EnumDescriptor& type);
/// A field's default as users would type it, or nothing.
std::string initial_text(const Field& field);
/// Requires a role that this version knows.
std::string role_name(v1::Role role);
/// The short name of an `AgentState`, or "unknown" for one from a newer version.
std::string_view state_name(int state);

inline Vec2 to_vec2(const v1::Vec2& point) { return {point.x(), point.y()}; }
inline Spot to_spot(const v1::Vec2& point) { return {to_vec2(point), point.z()}; }
inline Location to_location(const auto& point) {
  return {{point.x(), point.y()}, point.has_z() ? std::optional(point.z()) : std::nullopt};
}
void assign(v1::Vec2& out, Vec2 point);
void assign(v1::Vec2& out, const Location& point);
/// A height of 0 is left out, unless the level `has_floors`.
void assign(v1::Vec2& out, Spot point, bool has_floors);

v1::Error to_error(const Fault& fault);
v1::Reply error_reply(const Fault& fault);
Fault to_fault(const v1::Error& error);

/// Sets the `bounds` of `message`, unless `ground` is the whole world.
void describe_bounds(const Rect& ground, auto& message) {
  if (ground.size() == Rect::around({}, kMaxCoordinateM).size()) return;
  assign(*message.mutable_bounds()->mutable_min(), ground.min);
  assign(*message.mutable_bounds()->mutable_max(), ground.max);
}

}  // namespace hordewire
