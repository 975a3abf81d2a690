#include "proto/schema/validate.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/limits.h"
#include "base/text.h"

namespace hordewire {
namespace {

template <class Number>
MaybeFault check_range(Number value, const v1::Param& param) {
  if (!param.has_min()) return {};
  // Written as "inside the range" so that NaN, which fails every comparison, is refused.
  if (static_cast<Number>(param.min()) <= value && value <= static_cast<Number>(param.max())) {
    return {};
  }
  return invalid("", fmt::format("must be from {} to {}, not {}", param.min(), param.max(), value));
}

MaybeFault check_child(const Message& child, const v1::Param& param) {
  if (!param.has_min()) return validate(child);
  const auto& vector = static_cast<const v1::Vec2&>(child);
  if (const auto fault = check_range(vector.x(), param)) return fault->within("x");
  if (const auto fault = check_range(vector.y(), param)) return fault->within("y");
  if (const auto fault = check_range(vector.z(), param)) return fault->within("z");
  return {};
}

MaybeFault check_text(const std::string& text, const Field& field) {
  if (!param_of(field).path()) return validate_name(text);
  if (text.size() <= kMaxTextBytes) return {};
  return Fault{FaultCode::kLimit, "", fmt::format("is longer than {} bytes", kMaxTextBytes)};
}

/// Checks a single field, or item `index` of a list.
MaybeFault check_value(const Message& message, const Field& field, int index) {
  const auto& in = *message.GetReflection();
  const bool list = field.is_repeated();
  switch (field.cpp_type()) {
    case Field::CPPTYPE_DOUBLE: return check_range(in.GetDouble(message, &field), param_of(field));
    case Field::CPPTYPE_FLOAT:
      return check_range(
          list ? in.GetRepeatedFloat(message, &field, index) : in.GetFloat(message, &field),
          param_of(field));
    case Field::CPPTYPE_UINT32:
      return list ? MaybeFault{} : check_range(in.GetUInt32(message, &field), param_of(field));
    case Field::CPPTYPE_STRING: {
      std::string scratch;
      return check_text(list ? in.GetRepeatedStringReference(message, &field, index, &scratch)
                             : in.GetStringReference(message, &field, &scratch),
                        field);
    }
    case Field::CPPTYPE_ENUM: {
      const int number =
          list ? in.GetRepeatedEnumValue(message, &field, index) : in.GetEnumValue(message, &field);
      if (field.enum_type()->FindValueByNumber(number)) return {};
      return invalid("", fmt::format("{} is not a known {}", number, field.enum_type()->name()));
    }
    case Field::CPPTYPE_MESSAGE:
      return check_child(
          list ? in.GetRepeatedMessage(message, &field, index) : in.GetMessage(message, &field),
          param_of(field));
    default: return {};
  }
}

MaybeFault check_map_entry(const Message& entry) {
  const MessageType& type = *entry.GetDescriptor();
  const std::string key = entry.GetReflection()->GetString(entry, type.map_key());
  MaybeFault fault = validate_name(key);
  if (!fault) fault = check_value(entry, *type.map_value(), 0);
  return fault ? fault->within(printable(key)) : fault;
}

MaybeFault check_list(const Message& message, const Field& field) {
  const auto& in = *message.GetReflection();
  const v1::Param& param = param_of(field);
  const auto count = static_cast<uint32_t>(in.FieldSize(message, &field));
  if (count < param.min_count()) {
    return invalid("", fmt::format("needs at least {}, and has {}", param.min_count(), count));
  }
  if (param.has_max_count() && count > param.max_count()) {
    return Fault{FaultCode::kLimit, "",
                 fmt::format("has {} items; the limit is {}", count, param.max_count())};
  }
  for (int i = 0; i < static_cast<int>(count); ++i) {
    if (field.is_map()) {
      if (auto fault = check_map_entry(in.GetRepeatedMessage(message, &field, i))) return fault;
    } else if (const auto fault = check_value(message, field, i)) {
      return fault->within("", i);
    }
  }
  return {};
}

MaybeFault check_field(const Message& message, const Field& field) {
  const auto& in = *message.GetReflection();
  MaybeFault fault;
  if (field.is_repeated()) {
    fault = check_list(message, field);
  } else if (in.HasField(message, &field)) {
    fault = check_value(message, field, 0);
  } else if (param_of(field).required()) {
    // On a member of a oneof, "required" asks for any of its members.
    const auto* choice = field.real_containing_oneof();
    if (!choice) return invalid(name_of(field), "is required");
    if (in.HasOneof(message, choice)) return {};
    std::string name = name_of(field);
    for (int i = 1; i < choice->field_count(); ++i) name += ", " + name_of(*choice->field(i));
    return invalid("", "needs one of " + name);
  }
  return fault ? fault->within(name_of(field)) : fault;
}

MaybeFault check_own_fields_are_known(const Message& message) {
  const auto& unknown = message.GetReflection()->GetUnknownFields(message);
  if (unknown.empty()) return {};
  return invalid("", fmt::format("this server knows no field number {} in {}",
                                 unknown.field(0).number(), message.GetDescriptor()->name()));
}

}  // namespace

MaybeFault validate_name(std::string_view name) {
  if (name.size() > kMaxNameBytes) {
    return Fault{FaultCode::kLimit, "", fmt::format("is longer than {} bytes", kMaxNameBytes)};
  }
  const auto is_control = [](unsigned char code) { return code < 0x20 || code == 0x7f; };
  if (std::ranges::any_of(name, is_control)) return invalid("", "holds a control character");
  return {};
}

MaybeFault validate(const Message& message) {
  const MessageType& type = *message.GetDescriptor();
  for (int i = 0; i < type.field_count(); ++i) {
    if (auto fault = check_field(message, *type.field(i))) return fault;
  }
  // Ignoring a field from a newer client would half apply its command.
  return check_own_fields_are_known(message);
}

MaybeFault check_fields_are_known(const Message& message) {
  const auto& in = *message.GetReflection();
  std::vector<const Field*> given;
  in.ListFields(message, &given);
  for (const Field* field : given) {
    if (field->cpp_type() != Field::CPPTYPE_MESSAGE) continue;
    const int count = field->is_repeated() ? in.FieldSize(message, field) : 1;
    for (int i = 0; i < count; ++i) {
      if (auto fault = check_fields_are_known(child_of(message, *field, i))) return fault;
    }
  }
  return check_own_fields_are_known(message);
}

MaybeFault validate_request(const v1::Request& request) {
  if (auto fault = validate(request)) return fault;
  for (int i = 0; i < request.commands_size(); ++i) {
    const v1::Command& command = request.commands(i);
    MaybeFault fault;
    if (!field_of(command)) {
      fault = invalid("", "names no command");
    } else if (command.has_tick()) {
      fault = invalid("tick", "is only for a scene's script");
    } else if (request.commands_size() > 1 && info_of(*field_of(command)).of_server()) {
      fault = invalid(name_of(*field_of(command)), "cannot share a batch");
    } else if (i > 0 && (kind_of(command) != kind_of(request.commands(0)) ||
                         kind_of(command) == v1::COMMAND_KIND_CONTROL)) {
      fault =
          invalid(name_of(*field_of(command)), "a batch is all edits, all queries or one control");
    }
    if (fault) return fault->within("commands", i);
  }
  return {};
}

}  // namespace hordewire
