#include "proto/schema/toml_writer.h"

#include <fmt/format.h>

#include "proto/schema/json.h"

namespace hordewire {
namespace {

/// An empty list or name says no more than its absence.
bool is_blank(const Message& message, const Field& field) {
  const auto& in = *message.GetReflection();
  if (field.is_repeated()) return in.FieldSize(message, &field) == 0;
  if (field.has_presence()) return !in.HasField(message, &field);
  return field.cpp_type() == Field::CPPTYPE_STRING && in.GetString(message, &field).empty();
}

void append_pair(const Message& message, const Field& field, std::string& out);

// JSON's numbers, flags and strings are also TOML's.
void append_inline(const Message& parent, const Field& field, int index, std::string& out) {
  if (!field.message_type()) return append_scalar(parent, field, index, out);
  const Message& message = child_of(parent, field, index);
  const bool is_point = field.message_type() == v1::Vec2::descriptor();
  out += is_point ? "[" : "{ ";
  const char* separator = "";
  for (const Field* member : fields_of(*field.message_type())) {
    if (is_blank(message, *member)) continue;
    out += std::exchange(separator, ", ");
    is_point ? append_scalar(message, *member, 0, out) : append_pair(message, *member, out);
  }
  out += is_point ? "]" : " }";
}

void append_pair(const Message& message, const Field& field, std::string& out) {
  out.append(field.name()).append(" = ");
  if (!field.is_repeated()) return append_inline(message, field, 0, out);
  out += '[';
  for (int i = 0; i < message.GetReflection()->FieldSize(message, &field); ++i) {
    if (i > 0) out += ", ";
    append_inline(message, field, i, out);
  }
  out += ']';
}

void append_lines(const Message& table, bool with_lists, std::string& out) {
  for (const Field* field : fields_of(*table.GetDescriptor())) {
    if (is_blank(table, *field) || (field->is_repeated() && !with_lists)) continue;
    append_pair(table, *field, out);
    out += '\n';
  }
}

}  // namespace

std::string to_toml(const v1::Scene& scene) {
  std::string text;
  append_lines(scene, false, text);
  for (const Field* field : fields_of(*v1::Scene::descriptor())) {
    if (field->is_map()) {
      for (const auto& [key, entry] : entries_of(scene, *field)) {
        text += fmt::format("\n[{}.{}]\n", name_of(*field), to_text(key));
        append_lines(child_of(*entry, *field->message_type()->map_value(), 0), true, text);
      }
    } else if (field->is_repeated()) {
      for (int i = 0; i < v1::Scene::GetReflection()->FieldSize(scene, field); ++i) {
        text += fmt::format("\n[[{}]]\n", name_of(*field));
        append_lines(child_of(scene, *field, i), true, text);
      }
    }
  }
  return text;
}

}  // namespace hordewire
