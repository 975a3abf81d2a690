#include "proto/schema/patch.h"

#include <google/protobuf/reflection.h>

#include <memory>

#include "base/text.h"

namespace hordewire {
namespace {

bool is_group(const Field& field) { return field.containing_type() == v1::Profile::descriptor(); }

void set_initial(Message& message, const Field& field) {
  const auto& out = *message.GetReflection();
  const double value = param_of(field).initial();
  switch (field.cpp_type()) {
    case Field::CPPTYPE_DOUBLE: return out.SetDouble(&message, &field, value);
    case Field::CPPTYPE_FLOAT: return out.SetFloat(&message, &field, static_cast<float>(value));
    case Field::CPPTYPE_BOOL: return out.SetBool(&message, &field, value != 0);
    case Field::CPPTYPE_ENUM: return out.SetEnumValue(&message, &field, static_cast<int>(value));
    default: return out.SetUInt32(&message, &field, static_cast<uint32_t>(value));
  }
}

double number_in(const Message& message, const Field& field) {
  const auto& in = *message.GetReflection();
  switch (field.cpp_type()) {
    case Field::CPPTYPE_DOUBLE: return in.GetDouble(message, &field);
    case Field::CPPTYPE_FLOAT: return in.GetFloat(message, &field);
    case Field::CPPTYPE_BOOL: return in.GetBool(message, &field) ? 1 : 0;
    case Field::CPPTYPE_ENUM: return in.GetEnumValue(message, &field);
    default: return in.GetUInt32(message, &field);
  }
}

std::vector<std::string> names_in(const Message& message, const Field& field) {
  const auto& in = *message.GetReflection();
  if (!field.is_repeated()) return {in.GetString(message, &field)};
  const auto names = in.GetRepeatedFieldRef<std::string>(message, &field);
  return {names.begin(), names.end()};
}

bool is_default(const Message& own, const Message& usual, const Field& field) {
  if (!param_of(field).initial_name().empty())
    return names_in(own, field) == names_in(usual, field);
  return param_of(field).has_initial() && number_in(own, field) == number_in(usual, field);
}

}  // namespace

v1::Profile without_defaults(v1::Profile profile) {
  static const v1::Profile defaults = with_defaults(v1::Profile());
  const auto& groups = *v1::Profile::GetReflection();
  for (const Field* group : fields_of(*v1::Profile::descriptor())) {
    Message& own = *groups.MutableMessage(&profile, group);
    const Message& usual = groups.GetMessage(defaults, group);
    for (const Field* field : fields_of(*own.GetDescriptor())) {
      if (is_default(own, usual, *field)) own.GetReflection()->ClearField(&own, field);
    }
    if (own.ByteSizeLong() == 0) groups.ClearField(&profile, group);
  }
  return profile;
}

void fill_defaults(Message& message) {
  const auto& out = *message.GetReflection();
  for (const Field* field : fields_of(*message.GetDescriptor())) {
    const std::string& name = param_of(*field).initial_name();
    if (field->is_repeated()) {
      if (!name.empty() && out.FieldSize(message, field) == 0) out.AddString(&message, field, name);
      continue;
    }
    const bool present = out.HasField(message, field);
    if (field->message_type() && (present || is_group(*field))) {
      fill_defaults(*out.MutableMessage(&message, field));
    } else if (!present && param_of(*field).has_initial()) {
      set_initial(message, *field);
    } else if (!present && !name.empty()) {
      out.SetString(&message, field, name);
    }
  }
}

void apply_patch(Message& message, const Message& patch) {
  const auto& reflection = *message.GetReflection();
  const std::unique_ptr<Message> source(patch.New());
  source->CopyFrom(patch);
  std::vector<const Field*> present;
  reflection.ListFields(patch, &present);
  for (const Field* field : present) {
    if (is_group(*field)) {
      apply_patch(*reflection.MutableMessage(&message, field), reflection.GetMessage(patch, field));
    } else {
      reflection.SwapFields(&message, source.get(), {field});
    }
  }
}

MaybeFault clear_field(Message& message, std::string_view path) {
  const size_t dot = path.find('.');
  const auto field = find_field(*message.GetDescriptor(), path.substr(0, dot));
  if (!field) return invalid("", in_quotes(path.substr(0, dot)) + ": " + field.fault().message);
  if (dot == std::string_view::npos) {
    message.GetReflection()->ClearField(&message, *field);
    return {};
  }
  if (!is_group(**field)) return invalid("", name_of(**field) + " can only be cleared whole");
  return clear_field(*message.GetReflection()->MutableMessage(&message, *field),
                     path.substr(dot + 1));
}

}  // namespace hordewire
