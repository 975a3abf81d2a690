#include "proto/schema/call.h"

#include <algorithm>

#include "proto/base/text.h"

namespace hordewire {
namespace {

OrderedJson outcome_to_json(const v1::Outcome& outcome) {
  const Field* field = v1::Outcome::descriptor()->FindFieldByNumber(outcome.outcome_case());
  if (!field) return OrderedJson::object();
  return to_json(v1::Outcome::GetReflection()->GetMessage(outcome, field));
}

}  // namespace

Result<const Field*> find_command(std::string_view name) {
  std::vector<std::string> names{std::string(kBatchName)};
  if (name == kBatchName) return nullptr;
  for (const Field* field : command_fields()) {
    if (field->name() == name) return field;
    names.push_back(field->name());
  }
  return Fault{FaultCode::kNotFound, "",
               "unknown command " + in_quotes(name) + suggestion(name, names)};
}

Result<v1::Request> parse_call(std::string_view name, std::string_view body) {
  const Result<const Field*> field = find_command(name);
  if (!field) return field.fault();
  v1::Request request;
  Message* message =
      *field ? v1::Command::GetReflection()->MutableMessage(request.add_commands(), *field)
             : &request;
  const auto json = parse_json(body);
  if (!json) return json.fault();
  if (const auto fault = read_json(*json, *message)) return *fault;
  return request;
}

MaybeFault name_room(v1::Request& request, const std::string& room) {
  for (v1::Command& command : *request.mutable_commands()) {
    std::string* named = command.has_create_room()  ? command.mutable_create_room()->mutable_room()
                         : command.has_close_room() ? command.mutable_close_room()->mutable_room()
                                                    : nullptr;
    if (!named || room.empty()) continue;
    // A saved scene keeps the name of the room that it came from, so there the address wins.
    if (command.has_close_room() && !named->empty() && *named != room) {
      return invalid("room", "differs from the room addressed, " + in_quotes(room));
    }
    *named = room;
  }
  return {};
}

OrderedJson reply_to_json(std::string_view name, const v1::Reply& reply) {
  if (reply.has_error()) {
    v1::Error error = reply.error();
    const std::string wrapper = "commands[0]." + std::string(name);
    if (error.field().starts_with(wrapper)) error.mutable_field()->erase(0, wrapper.size() + 1);
    return {{"error", to_json(error)}};
  }
  OrderedJson json = OrderedJson::object();
  const Field* command = v1::Command::descriptor()->FindFieldByName(std::string(name));
  if (!command || !info_of(*command).of_server()) json["tick"] = reply.tick();
  for (const v1::Outcome& outcome : reply.results()) {
    if (name == kBatchName) {
      json["results"].push_back(outcome_to_json(outcome));
    } else {
      json.update(outcome_to_json(outcome));
    }
  }
  return json;
}

}  // namespace hordewire
