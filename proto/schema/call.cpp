#include "proto/schema/call.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"

namespace hordewire {
namespace {

/// Returns null for a command that returns nothing.
const Message* result_of(const v1::Outcome& outcome) {
  const Field* field = v1::Outcome::descriptor()->FindFieldByNumber(outcome.outcome_case());
  return field ? &child_of(outcome, *field, 0) : nullptr;
}

std::string batch_to_json(const v1::Reply& reply) {
  std::string text = fmt::format(R"({{"tick":{},"results":[)", reply.tick());
  for (const v1::Outcome& outcome : reply.results()) {
    const Message* result = result_of(outcome);
    result ? append_json(*result, text) : void(text += "{}");
    text += ',';
  }
  close_json(']', text);
  text += '}';
  return text;
}

}  // namespace

Result<const Field*> find_command(std::string_view name) {
  std::vector<std::string> names{std::string(kBatchName)};
  if (name == kBatchName) return nullptr;
  for (const Field* field : command_fields()) {
    if (field->name() == name) return field;
    names.push_back(name_of(*field));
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

std::string reply_to_json(std::string_view name, const v1::Reply& reply) {
  if (reply.has_error()) {
    v1::Error error = reply.error();
    const std::string wrapper = "commands[0]." + std::string(name);
    if (error.field().starts_with(wrapper)) error.mutable_field()->erase(0, wrapper.size() + 1);
    return R"({"error":)" + to_json(error) + "}";
  }
  const Field* command = v1::Command::descriptor()->FindFieldByName(std::string(name));
  if (!command) return batch_to_json(reply);
  const Message* result = reply.results().empty() ? nullptr : result_of(reply.results(0));
  if (info_of(*command).of_server() || command->number() == v1::Command::kStatusFieldNumber)
    return result ? to_json(*result) : "{}";
  std::string text = fmt::format(R"({{"tick":{})", reply.tick());
  if (!result) return text + "}";
  // The result's own fields follow in the same object.
  const size_t brace = text.size();
  append_json(*result, text);
  text[brace] = text[brace + 1] == '}' ? ' ' : ',';
  return text;
}

}  // namespace hordewire
