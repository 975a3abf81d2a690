#include "proto/schema/reflect.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "base/assert.h"
#include "base/text.h"

namespace hordewire {

static_assert(static_cast<int>(FaultCode::kInvalid) == v1::ERROR_CODE_INVALID_ARGUMENT);
static_assert(static_cast<int>(FaultCode::kRateLimited) == v1::ERROR_CODE_RATE_LIMITED);

const v1::Param& param_of(const Field& field) { return field.options().GetExtension(v1::param); }

std::vector<const Field*> fields_of(const MessageType& type) {
  std::vector<const Field*> fields(type.field_count());
  for (int i = 0; i < type.field_count(); ++i) fields[i] = type.field(i);
  return fields;
}

std::map<std::string, const Message*> entries_of(const Message& message, const Field& map) {
  std::map<std::string, const Message*> entries;
  for (int i = 0; i < message.GetReflection()->FieldSize(message, &map); ++i) {
    const Message& entry = child_of(message, map, i);
    entries[entry.GetReflection()->GetString(entry, map.message_type()->map_key())] = &entry;
  }
  return entries;
}

const Message& child_of(const Message& message, const Field& field, int index) {
  const auto& in = *message.GetReflection();
  return field.is_repeated() ? in.GetRepeatedMessage(message, &field, index)
                             : in.GetMessage(message, &field);
}

Result<const Field*> find_field(const MessageType& type, std::string_view name) {
  if (const Field* field = type.FindFieldByName(lower_case(name))) return field;
  if (const Field* field = type.FindFieldByCamelcaseName(std::string(name))) return field;
  std::vector<std::string> names;
  for (const Field* field : fields_of(type)) names.push_back(name_of(*field));
  return invalid(printable(name), "unknown key" + suggestion(name, names));
}

const Field* field_of(const v1::Command& command) {
  return v1::Command::descriptor()->FindFieldByNumber(command.command_case());
}

const v1::CommandInfo& info_of(const Field& command) {
  return command.options().GetExtension(v1::info);
}

v1::CommandKind kind_of(const v1::Command& command) {
  const Field* field = field_of(command);
  return field ? info_of(*field).kind() : v1::COMMAND_KIND_UNSPECIFIED;
}

std::vector<const Field*> command_fields() {
  std::vector<const Field*> fields = fields_of(*v1::Command::descriptor());
  std::erase_if(fields, [](const Field* field) { return !field->real_containing_oneof(); });
  return fields;
}

std::string short_name(const google::protobuf::EnumValueDescriptor& value) {
  // The prefix is the type's name with an underscore after each word.
  const std::string type = name_of(*value.type());
  const auto words = std::ranges::count_if(type, [](char c) { return std::isupper(c) != 0; });
  return lower_case(std::string_view(value.name()).substr(type.size() + words));
}

std::vector<std::string> short_names(const google::protobuf::EnumDescriptor& type) {
  std::vector<std::string> names(type.value_count());
  for (int i = 0; i < type.value_count(); ++i) names[i] = short_name(*type.value(i));
  return names;
}

std::string initial_text(const Field& field) {
  const v1::Param& param = param_of(field);
  if (!param.initial_name().empty())
    return fmt::format(fmt::runtime(field.is_repeated() ? R"(["{}"])" : R"("{}")"),
                       param.initial_name());
  if (!param.has_initial()) return "";
  if (const auto* choices = field.enum_type()) {
    return short_name(*choices->FindValueByNumber(static_cast<int>(param.initial())));
  }
  if (field.cpp_type() == Field::CPPTYPE_BOOL) return fmt::to_string(param.initial() != 0);
  return fmt::to_string(param.initial());
}

std::string role_name(v1::Role role) {
  HORDEWIRE_REQUIRE(v1::Role_IsValid(role));
  return short_name(*v1::Role_descriptor()->FindValueByNumber(role));
}

std::string_view state_name(int state) {
  static const std::vector<std::string> names = [] {
    std::vector<std::string> all(v1::AgentState_ARRAYSIZE);
    for (int i = 0; i < v1::AgentState_ARRAYSIZE; ++i) {
      all[i] = short_name(*v1::AgentState_descriptor()->FindValueByNumber(i));
    }
    return all;
  }();
  return v1::AgentState_IsValid(state) ? std::string_view(names[state]) : "unknown";
}

void assign(v1::Vec2& out, Vec2 point) {
  out.set_x(point.x);
  out.set_y(point.y);
}

void assign(v1::Vec2& out, const Location& point) {
  assign(out, Vec2(point));
  if (point.z) out.set_z(*point.z);
}

void assign(v1::Vec2& out, Spot point, bool has_floors) {
  assign(out, point);
  if (has_floors || point.z != 0) out.set_z(point.z);
}

v1::Error to_error(const Fault& fault) {
  v1::Error error;
  error.set_code(static_cast<v1::ErrorCode>(fault.code));
  error.set_field(fault.field);
  error.set_message(fault.message);
  return error;
}

v1::Reply error_reply(const Fault& fault) {
  v1::Reply reply;
  *reply.mutable_error() = to_error(fault);
  return reply;
}

Fault to_fault(const v1::Error& error) {
  return {static_cast<FaultCode>(error.code()), error.field(), error.message()};
}

}  // namespace hordewire
