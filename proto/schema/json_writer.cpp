#include <fmt/format.h>

#include <charconv>
#include <map>

#include "proto/schema/json.h"

namespace hordewire {
namespace {

/// The double with the float's shortest digits, so that 0.4 does not print as 0.4000000059604645.
double widen(float value) {
  const std::string digits = fmt::to_string(value);
  double wide = value;
  std::from_chars(digits.data(), digits.data() + digits.size(), wide);
  return wide;
}

OrderedJson write_message(const Message& message, bool in_command);

/// A single field, or item `index` of a list.
OrderedJson write_value(const Message& message, const Field& field, int index, bool in_command) {
  using Reflection = google::protobuf::Reflection;
  const Reflection& in = *message.GetReflection();
  const auto get = [&](auto single, auto item) {
    return field.is_repeated() ? (in.*item)(message, &field, index) : (in.*single)(message, &field);
  };
  switch (field.cpp_type()) {
    case Field::CPPTYPE_DOUBLE: return get(&Reflection::GetDouble, &Reflection::GetRepeatedDouble);
    case Field::CPPTYPE_FLOAT:
      return widen(get(&Reflection::GetFloat, &Reflection::GetRepeatedFloat));
    case Field::CPPTYPE_BOOL: return get(&Reflection::GetBool, &Reflection::GetRepeatedBool);
    case Field::CPPTYPE_STRING: return get(&Reflection::GetString, &Reflection::GetRepeatedString);
    case Field::CPPTYPE_INT32: return get(&Reflection::GetInt32, &Reflection::GetRepeatedInt32);
    case Field::CPPTYPE_INT64: return get(&Reflection::GetInt64, &Reflection::GetRepeatedInt64);
    case Field::CPPTYPE_UINT32: return get(&Reflection::GetUInt32, &Reflection::GetRepeatedUInt32);
    case Field::CPPTYPE_UINT64: return get(&Reflection::GetUInt64, &Reflection::GetRepeatedUInt64);
    case Field::CPPTYPE_ENUM: {
      const int number = get(&Reflection::GetEnumValue, &Reflection::GetRepeatedEnumValue);
      const auto* known = field.enum_type()->FindValueByNumber(number);
      return known ? OrderedJson(short_name(*known)) : OrderedJson(number);
    }
    case Field::CPPTYPE_MESSAGE: break;
  }
  return write_message(field.is_repeated() ? in.GetRepeatedMessage(message, &field, index)
                                           : in.GetMessage(message, &field),
                       in_command);
}

/// In order of key, since protobuf's own order varies between runs.
OrderedJson write_map(const Message& message, const Field& field) {
  std::map<std::string, OrderedJson> items;
  const auto& in = *message.GetReflection();
  for (int i = 0; i < in.FieldSize(message, &field); ++i) {
    const Message& entry = in.GetRepeatedMessage(message, &field, i);
    items[entry.GetReflection()->GetString(entry, field.message_type()->map_key())] =
        write_value(entry, *field.message_type()->map_value(), 0, false);
  }
  return items;
}

/// In a command an empty list would be read back as "select nobody" or "clear this", so there it is
/// left out.
OrderedJson write_message(const Message& message, bool in_command) {
  in_command |= message.GetDescriptor() == v1::Command::descriptor();
  const auto& in = *message.GetReflection();
  OrderedJson json = OrderedJson::object();
  for (const Field* field : fields_of(*message.GetDescriptor())) {
    if (field->is_map()) {
      json[field->name()] = write_map(message, *field);
    } else if (field->is_repeated()) {
      if (in_command && in.FieldSize(message, field) == 0) continue;
      OrderedJson& list = json[field->name()] = OrderedJson::array();
      for (int i = 0; i < in.FieldSize(message, field); ++i) {
        list.push_back(write_value(message, *field, i, in_command));
      }
    } else if (!field->has_presence() || in.HasField(message, field)) {
      json[field->name()] = write_value(message, *field, 0, in_command);
    }
  }
  return json;
}

}  // namespace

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

OrderedJson to_json(const Message& message) { return write_message(message, false); }

}  // namespace hordewire
