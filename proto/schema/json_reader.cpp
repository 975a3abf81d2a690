#include <fmt/format.h>

#include <cmath>
#include <limits>

#include "base/limits.h"
#include "base/text.h"
#include "proto/schema/json.h"
#include "proto/schema/selector_rules.h"

namespace hordewire {
namespace {

Fault wrong_type(std::string_view expected, const Json& json) {
  const std::string found = json.is_object()   ? "a table"
                            : json.is_array()  ? "a list"
                            : json.is_string() ? "the text " + in_quotes(json.get<std::string>())
                            : json.is_number_float() ? fmt::to_string(json.get<double>())
                                                     : json.dump();
  return invalid("", fmt::format("must be {}, not {}", expected, found));
}

MaybeFault read_message(const Json& json, Message& message, bool in_scene);

/// Protobuf's own JSON may put any number in quotes.
Json unquoted_number(const Json& json) {
  const auto& text = json.get_ref<const std::string&>();
  if (const auto whole = parse_number<uint64_t>(text)) return *whole;
  const auto number = parse_number<double>(text);
  return number ? Json(*number) : json;
}

bool is_numeric(const Field& field) {
  const auto type = field.cpp_type();
  return type == Field::CPPTYPE_DOUBLE || type == Field::CPPTYPE_FLOAT ||
         type == Field::CPPTYPE_UINT32 || type == Field::CPPTYPE_UINT64;
}

/// Takes 3.0 as well as 3, since many languages write every number so.
template <class Integer>
Result<Integer> read_integer(const Json& json) {
  constexpr uint64_t kMost = std::min<uint64_t>(std::numeric_limits<Integer>::max(), 1ULL << 53);
  const double value = json.is_number() ? json.get<double>() : -1;
  if (0 <= value && value <= kMost && value == std::floor(value)) return json.get<Integer>();
  return wrong_type(fmt::format("a whole number from 0 to {}", kMost), json);
}

Result<int> read_enum(const Json& json, const google::protobuf::EnumDescriptor& type) {
  if (json.is_number()) return read_integer<int>(json);
  if (!json.is_string()) return wrong_type("a name", json);
  const std::string word = lower_case(json.get<std::string>());
  std::vector<std::string> names;
  for (int i = 0; i < type.value_count(); ++i) {
    const auto& value = *type.value(i);
    names.push_back(short_name(value));
    if (word == names.back() || word == lower_case(value.name())) return value.number();
  }
  return invalid("", "unknown value " + in_quotes(word) + suggestion(word, names));
}

/// Sets a single field, or appends to a list.
MaybeFault read_value(const Json& json, Message& message, const Field& field, bool in_scene) {
  if (json.is_string() && is_numeric(field)) {
    if (const Json number = unquoted_number(json); number.is_number())
      return read_value(number, message, field, in_scene);
  }
  using Reflection = google::protobuf::Reflection;
  const Reflection& out = *message.GetReflection();
  const auto store = [&]<class T>(Result<T> value, auto set, auto add) -> MaybeFault {
    if (!value) return value.fault();
    (out.*(field.is_repeated() ? add : set))(&message, &field, std::move(*value));
    return {};
  };
  const auto as = [&]<class T>(const T& /*type*/, bool fits,
                               std::string_view expected) -> Result<T> {
    if (!fits) return wrong_type(expected, json);
    return json.get<T>();
  };
  switch (field.cpp_type()) {
    case Field::CPPTYPE_DOUBLE:
      return store(as(0.0, json.is_number(), "a number"), &Reflection::SetDouble,
                   &Reflection::AddDouble);
    case Field::CPPTYPE_FLOAT:
      return store(as(0.0F, json.is_number(), "a number"), &Reflection::SetFloat,
                   &Reflection::AddFloat);
    case Field::CPPTYPE_BOOL:
      return store(as(false, json.is_boolean(), "true or false"), &Reflection::SetBool,
                   &Reflection::AddBool);
    case Field::CPPTYPE_STRING:
      return store(as(std::string(), json.is_string(), "text in quotes"),
                   static_cast<void (Reflection::*)(Message*, const Field*, std::string) const>(
                       &Reflection::SetString),
                   &Reflection::AddString);
    case Field::CPPTYPE_UINT32:
      return store(read_integer<uint32_t>(json), &Reflection::SetUInt32, &Reflection::AddUInt32);
    case Field::CPPTYPE_UINT64:
      return store(read_integer<uint64_t>(json), &Reflection::SetUInt64, &Reflection::AddUInt64);
    case Field::CPPTYPE_ENUM:
      return store(read_enum(json, *field.enum_type()), &Reflection::SetEnumValue,
                   &Reflection::AddEnumValue);
    case Field::CPPTYPE_MESSAGE:
      return read_message(json,
                          field.is_repeated() ? *out.AddMessage(&message, &field)
                                              : *out.MutableMessage(&message, &field),
                          in_scene);
    default: return invalid("", "cannot be given as JSON");
  }
}

MaybeFault read_map(const Json& json, Message& message, const Field& field, bool in_scene) {
  if (!json.is_object()) return wrong_type("a table with a name for each item", json);
  for (const auto& [key, value] : json.items()) {
    Message& entry = *message.GetReflection()->AddMessage(&message, &field);
    entry.GetReflection()->SetString(&entry, field.message_type()->map_key(), key);
    const auto fault = read_value(value, entry, *field.message_type()->map_value(), in_scene);
    if (fault) return fault->within(printable(key));
  }
  return {};
}

MaybeFault read_list(const Json& json, Message& message, const Field& field, bool in_scene) {
  if (!json.is_array()) return wrong_type("a list", json);
  // A list with nothing in it would get its default.
  if (json.empty() && !param_of(field).initial_name().empty())
    message.GetReflection()->AddString(&message, &field, "");
  for (size_t i = 0; i < json.size(); ++i) {
    if (const auto fault = read_value(json[i], message, field, in_scene))
      return fault->within("", i);
  }
  return {};
}

MaybeFault read_field(const Json& json, Message& message, const Field& field, bool in_scene) {
  if (field.is_map()) return read_map(json, message, field, in_scene);
  if (field.is_repeated()) return read_list(json, message, field, in_scene);
  if (const auto* choice = field.real_containing_oneof()) {
    const Field* rival = message.GetReflection()->GetOneofFieldDescriptor(message, choice);
    if (rival) return invalid("", "cannot be given together with " + name_of(*rival));
  }
  return read_value(json, message, field, in_scene);
}

/// Protobuf cannot tell an empty list from none, so a patch says it through its `clear`. A
/// `SetProfile`'s paths start inside its `profile`.
void clear_empty_lists(const Json& json, const MessageType& type, const std::string& path,
                       Message& patch) {
  const Field* clear = patch.GetDescriptor()->FindFieldByName("clear");
  const bool is_profile = patch.GetDescriptor() == v1::SetProfile::descriptor();
  for (const auto& [key, value] : json.items()) {
    const Field& field = **find_field(type, key);
    const std::string name = path + name_of(field);
    if (value.is_array() && value.empty() && name != "clear") {
      patch.GetReflection()->AddString(&patch, clear, name);
    } else if (value.is_object() && is_profile) {
      clear_empty_lists(value, *field.message_type(), name == "profile" ? "" : name + ".", patch);
    }
  }
}

size_t times_given(const Json& table, const Field& field) {
  size_t times = 0;
  for (const auto& item : table.items()) {
    const Result<const Field*> named = find_field(*field.containing_type(), item.key());
    if (!named) break;
    times += *named == &field ? 1 : 0;
  }
  return times;
}

MaybeFault read_message(const Json& json, Message& message, bool in_scene) {
  const MessageType& type = *message.GetDescriptor();
  in_scene |= &type == v1::Scene::descriptor();
  const bool is_point = &type == v1::Vec2::descriptor() || &type == v1::PathPoint::descriptor();
  if (is_point && json.is_array()) {
    if (json.size() != 2 && json.size() != 3)
      return invalid("", fmt::format("needs 2 or 3 numbers, not {}", json.size()));
    Json point{{"x", json[0]}, {"y", json[1]}};
    if (json.size() == 3) point["z"] = json[2];
    return read_message(point, message, in_scene);
  }
  if (!json.is_object()) return wrong_type(is_point ? "a point, as [x, y]" : "a table", json);
  for (const auto& [key, value] : json.items()) {
    const auto field = find_field(type, key);
    if (!field) return field.fault();
    if (key != (*field)->name() && times_given(json, **field) > 1)
      return invalid(key, "is given twice, in different letter case");
    if (value.is_null() && (!is_point || (*field)->name() == "z")) continue;
    if (const auto fault = read_field(value, message, **field, in_scene)) return fault->within(key);
  }
  if (&type == v1::Selector::descriptor())
    return settle_selector(json, in_scene, static_cast<v1::Selector&>(message));
  if (type.FindFieldByName("clear")) clear_empty_lists(json, type, "", message);
  return {};
}

}  // namespace

Result<Json> parse_json(std::string_view text) {
  if (text.find_first_not_of(" \t\r\n") == std::string_view::npos) return Json::object();
  size_t depth = 0;
  bool in_string = false;
  for (size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '"') in_string = !in_string;
    if (in_string) {
      if (text[i] == '\\') ++i;
    } else if (text[i] == ']' || text[i] == '}') {
      depth -= depth > 0 ? 1 : 0;
    } else if ((text[i] == '[' || text[i] == '{') && ++depth > kMaxNesting) {
      return Fault{FaultCode::kLimit, "", fmt::format("JSON nests deeper than {}", kMaxNesting)};
    }
  }
  try {
    return Json::parse(text);
  } catch (const Json::exception& error) {
    // The library's own tag comes first, and a copy of the input, which may be no text, last.
    std::string_view reason = error.what();
    reason.remove_prefix(reason.find("] ") + 2);
    return invalid("",
                   "not valid JSON: " + printable(reason.substr(0, reason.find("; last read"))));
  }
}

MaybeFault read_json(const Json& json, Message& message) {
  return read_message(json, message, false);
}

}  // namespace hordewire
