#include <fmt/format.h>

#include <cmath>

#include "proto/schema/json.h"

namespace hordewire {
namespace {

/// Appends a number in the shortest digits of its own type, and with a point even if it is whole.
void append_real(std::floating_point auto value, std::string& out) {
  const size_t start = out.size();
  out += std::isfinite(value) ? fmt::to_string(value) : "null";
  if (out.find_first_of(".en", start) == std::string::npos) out += ".0";
}

void append_object(const Message& message, bool in_command, std::string& out);

void append_item(const Message& message, const Field& field, int index, bool in_command,
                 std::string& out) {
  field.message_type() ? append_object(child_of(message, field, index), in_command, out)
                       : append_scalar(message, field, index, out);
  out += ',';
}

void append_all_items(const Message& message, const Field& field, bool in_command,
                      std::string& out) {
  out += field.is_map() ? '{' : '[';
  if (field.is_map()) {
    for (const auto& [key, entry] : entries_of(message, field)) {
      out += to_text(key) + ':';
      append_item(*entry, *field.message_type()->map_value(), 0, false, out);
    }
  } else {
    for (int i = 0; i < message.GetReflection()->FieldSize(message, &field); ++i)
      append_item(message, field, i, in_command, out);
  }
  close_json(field.is_map() ? '}' : ']', out);
  out += ',';
}

/// In a command an empty list would be read back as "select nobody" or "clear this", so there it is
/// left out.
void append_object(const Message& message, bool in_command, std::string& out) {
  const MessageType& type = *message.GetDescriptor();
  in_command |= &type == v1::Command::descriptor();
  const auto& in = *message.GetReflection();
  out += '{';
  for (int i = 0; i < type.field_count(); ++i) {
    const Field& field = *type.field(i);
    if (field.is_repeated() ? in_command && in.FieldSize(message, &field) == 0
                            : field.has_presence() && !in.HasField(message, &field)) {
      continue;
    }
    out.append("\"").append(field.name()).append("\":");
    field.is_repeated() ? append_all_items(message, field, in_command, out)
                        : append_item(message, field, 0, in_command, out);
  }
  close_json('}', out);
}

}  // namespace

void append_scalar(const Message& message, const Field& field, int index, std::string& out) {
  using Reflection = google::protobuf::Reflection;
  const Reflection& in = *message.GetReflection();
  const auto get = [&](auto single, auto item) {
    return field.is_repeated() ? (in.*item)(message, &field, index) : (in.*single)(message, &field);
  };
  const auto print = [&](auto single, auto item) { out += fmt::to_string(get(single, item)); };
  switch (field.cpp_type()) {
    case Field::CPPTYPE_DOUBLE:
      return append_real(get(&Reflection::GetDouble, &Reflection::GetRepeatedDouble), out);
    case Field::CPPTYPE_FLOAT:
      return append_real(get(&Reflection::GetFloat, &Reflection::GetRepeatedFloat), out);
    case Field::CPPTYPE_BOOL: return print(&Reflection::GetBool, &Reflection::GetRepeatedBool);
    case Field::CPPTYPE_INT32: return print(&Reflection::GetInt32, &Reflection::GetRepeatedInt32);
    case Field::CPPTYPE_INT64: return print(&Reflection::GetInt64, &Reflection::GetRepeatedInt64);
    case Field::CPPTYPE_UINT32:
      return print(&Reflection::GetUInt32, &Reflection::GetRepeatedUInt32);
    case Field::CPPTYPE_UINT64:
      return print(&Reflection::GetUInt64, &Reflection::GetRepeatedUInt64);
    case Field::CPPTYPE_STRING:
      out += to_text(get(&Reflection::GetString, &Reflection::GetRepeatedString));
      return;
    case Field::CPPTYPE_ENUM: {
      const int number = get(&Reflection::GetEnumValue, &Reflection::GetRepeatedEnumValue);
      const auto* known = field.enum_type()->FindValueByNumber(number);
      out += known ? '"' + short_name(*known) + '"' : fmt::to_string(number);
      return;
    }
    case Field::CPPTYPE_MESSAGE: return;
  }
}

void close_json(char bracket, std::string& out) {
  if (out.ends_with(',')) out.pop_back();
  out += bracket;
}

void append_json(const Message& message, std::string& out) { append_object(message, false, out); }

std::string to_json(const Message& message) {
  std::string text;
  append_json(message, text);
  return text;
}

bool is_utf8(std::string_view text) {
  try {
    return !OrderedJson(text).dump().empty();
  } catch (const OrderedJson::type_error&) {
    return false;
  }
}

std::string to_text(const OrderedJson& json) {
  return json.dump(-1, ' ', false, OrderedJson::error_handler_t::replace);
}

}  // namespace hordewire
