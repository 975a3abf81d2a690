#include "proto/schema/selector_rules.h"

namespace hordewire {
namespace {

bool lacks_all(const v1::Selector& selector) {
  return selector.ids().empty() && !selector.all() && selector.ByteSizeLong() > 0;
}

/// Returns the selector that `command` holds, whatever its name, or an empty one.
const v1::Selector& selector_of(const v1::Command& command) {
  if (const Field* member = field_of(command)) {
    const Message& body = child_of(command, *member, 0);
    for (const Field* field : fields_of(*body.GetDescriptor())) {
      if (field->message_type() == v1::Selector::descriptor())
        return static_cast<const v1::Selector&>(child_of(body, *field, 0));
    }
  }
  return v1::Selector::default_instance();
}

MaybeFault check_edits(const google::protobuf::RepeatedPtrField<v1::Command>& commands,
                       const char* list) {
  for (int i = 0; i < commands.size(); ++i) {
    const v1::Command& command = commands[i];
    const MaybeFault fault =
        lacks_all(selector_of(command)) && kind_of(command) == v1::COMMAND_KIND_EDIT
            ? invalid("agents",
                      "has no ids, which may be an empty list of hits; to select by the other "
                      "fields alone, also set all")
            : check_edits(command.create_room().script(), "script");
    if (fault) return fault->within(field_of(command)->name()).within(list, i);
  }
  return {};
}

}  // namespace

MaybeFault settle_selector(const Json& json, bool in_scene, v1::Selector& selector) {
  std::string blank;
  for (const auto& [key, value] : json.items()) {
    if (value.is_array() && value.empty()) {
      if (!selector.ids().empty())
        return invalid(key, "is an empty list, so none of the ids would be selected; leave it out");
      selector.Clear();
      return {};
    }
    if (value.is_null() || (value == "" && !in_scene)) blank = key;
  }
  if (!lacks_all(selector)) return {};
  if (!blank.empty()) {
    return invalid(blank,
                   "is null or empty, which could mean nobody or anybody; leave it out, or set all "
                   "to select by the other fields");
  }
  selector.set_all(true);
  return {};
}

MaybeFault check_selectors(const v1::Request& request) {
  return check_edits(request.commands(), "commands");
}

MaybeFault check_room_id(const v1::Request& request, uint32_t room_id) {
  const auto names_agents = [](const v1::Command& command) {
    return !selector_of(command).ids().empty() || !command.update_agents().each().empty() ||
           command.has_explain() || !command.damage().ray().filter().ids().empty();
  };
  if (request.room_id() == 0 || request.room_id() == room_id ||
      std::ranges::none_of(request.commands(), names_agents)) {
    return {};
  }
  return Fault{FaultCode::kConflict, "room_id",
               "the room has been made anew since, so those ids would mean other agents"};
}

}  // namespace hordewire
