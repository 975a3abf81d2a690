#include "server/http/openapi.h"

#include <fmt/format.h>

#include "hordewire/v1/events.pb.h"
#include "server/http/event_poll.h"

namespace hordewire {
namespace {

using Node = OrderedJson;

Node json_content(Node schema) { return {{"application/json", {{"schema", std::move(schema)}}}}; }

Node parameter(const char* name, const char* in, Node schema, const char* help) {
  return {{"name", name},
          {"in", in},
          {"required", std::string_view(in) == "path"},
          {"description", help},
          {"schema", std::move(schema)}};
}

Node room_parameter() {
  return parameter("room", "path", {{"type", "string"}}, "The room's name.");
}

std::string who_may(const v1::CommandInfo& info) {
  if (info.of_server()) return R"(A backend whose token's room is "*".)";
  return info.also() == v1::ROLE_UNSPECIFIED
             ? "A backend."
             : fmt::format("A backend or a {}.", role_name(info.also()));
}

class Description {
 public:
  Node write() {
    for (const Field* command : command_fields()) add_command(*command);
    add_batch();
    add_events();
    add_plain("/healthz", "health", "Answers while the process is alive.", false);
    add_plain("/readyz", "readiness", "Answers while the server takes rooms.", false);
    add_plain("/metrics", "metrics", "Figures for Prometheus.", true);
    const Node error{{"type", "object"},
                     {"properties", {{"error", reference_to(*v1::Error::descriptor())}}}};
    return {{"openapi", "3.1.0"},
            {"info",
             {{"title", "hordewire"},
              {"version", HORDEWIRE_VERSION},
              {"license", {{"name", "MIT"}, {"identifier", "MIT"}}},
              {"description",
               "Runs the hordes of multiplayer games. A point may also be sent as [x, y]. "
               "/v1/stream is a WebSocket that carries protobuf."}}},
            {"servers", Node::array({{{"url", "/"}}})},
            {"security", Node::array({{{"token", Node::array()}}})},
            {"paths", paths_},
            {"components",
             {{"securitySchemes",
               {{"token", {{"type", "http"}, {"scheme", "bearer"}, {"bearerFormat", "JWT"}}}}},
              {"responses",
               {{"Error",
                 {{"description", "Refused. Nothing was changed."},
                  {"content", json_content(error)}}}}},
              {"schemas", schemas_}}}};
  }

 private:
  static Node operation(const std::string& id, const std::string& summary, Node content) {
    const Node error{{"$ref", "#/components/responses/Error"}};
    return {{"operationId", id},
            {"summary", summary},
            {"responses",
             {{"200", {{"description", "Done."}, {"content", std::move(content)}}},
              {"4XX", error},
              {"503", error}}}};
  }

  static Node call(const std::string& id, const std::string& summary, const Node& body,
                   Node result) {
    Node made = operation(id, summary, json_content(std::move(result)));
    made["parameters"] = {room_parameter(),
                          parameter("Idempotency-Key", "header", {{"type", "string"}},
                                    "A repeat gets the first reply, and does nothing.")};
    if (!body.is_null()) made["requestBody"] = {{"content", json_content(body)}};
    return made;
  }

  void add_command(const Field& command) {
    const v1::CommandInfo& info = info_of(command);
    const std::string name = name_of(command);
    const Field* outcome = v1::Outcome::descriptor()->FindFieldByName(name);
    Node result = outcome ? object_of(*outcome->message_type()) : Node{{"type", "object"}};
    if (!info.of_server())
      result["properties"]["tick"] = {{"type", "integer"}, {"format", "int64"}};
    const bool has_body = name != "close_room" && name != "list_rooms";
    Node made =
        call(name, info.help(), has_body ? reference_to(*command.message_type()) : Node(), result);
    made["description"] = "Who may: " + who_may(info);
    if (name == "list_rooms") {
      made.erase("parameters");
      paths_["/v1/rooms"]["get"] = made;
    } else if (info.of_server()) {
      paths_["/v1/rooms/{room}"][has_body ? "put" : "delete"] = made;
    } else {
      paths_["/v1/rooms/{room}/" + name]["post"] = made;
    }
  }

  void add_batch() {
    Node kinds = Node::array({{{"type", "object"}, {"maxProperties", 0}}});
    for (const Field* outcome : fields_of(*v1::Outcome::descriptor())) {
      Node kind = reference_to(*outcome->message_type());
      if (std::ranges::find(kinds, kind) == kinds.end()) kinds.push_back(std::move(kind));
    }
    const Node results{{"type", "array"},
                       {"items", {{"anyOf", kinds}}},
                       {"description", "Each command's own result, in order."}};
    paths_["/v1/rooms/{room}/batch"]["post"] =
        call("batch", "Applies all edits, or all queries, whole or not at all.",
             reference_to(*v1::Request::descriptor()),
             {{"type", "object"},
              {"properties", {{"tick", {{"type", "integer"}}}, {"results", results}}}});
  }

  void add_events() {
    Node made = operation("events", "Reads events, or waits for some.",
                          json_content(reference_to(*v1::Events::descriptor())));
    made["parameters"] = {
        room_parameter(),
        parameter("after", "query", {{"type", "integer"}, {"format", "int64"}},
                  "The last reply's next_after."),
        parameter("epoch", "query", {{"type", "integer"}}, "The last reply's epoch."),
        parameter("kinds", "query", {{"type", "string"}}, "Events' names, with commas between."),
        parameter("wait", "query", {{"type", "number"}, {"maximum", EventPoll::kMaxWaitSeconds}},
                  "Seconds to wait for one.")};
    paths_["/v1/rooms/{room}/events"]["get"] = made;
  }

  void add_plain(const char* path, const char* id, const char* summary, bool needs_token) {
    Node& made = paths_[path]["get"] =
        operation(id, summary, {{"text/plain", {{"schema", {{"type", "string"}}}}}});
    if (!needs_token) made["security"] = Node::array();
  }

  Node reference_to(const MessageType& type) {
    if (!schemas_.contains(name_of(type))) {
      schemas_[name_of(type)] = nullptr;  // A scene holds commands, and a command a scene.
      Node schema = object_of(type);
      schemas_[name_of(type)] = std::move(schema);
    }
    return {{"$ref", "#/components/schemas/" + name_of(type)}};
  }

  Node object_of(const MessageType& type) {
    Node schema{{"type", "object"}, {"properties", Node::object()}};
    for (const Field* field : fields_of(type)) {
      const v1::Param& param = param_of(*field);
      Node value =
          field->is_map()
              ? Node{{"type", "object"},
                     {"additionalProperties", value_of(*field->message_type()->map_value())}}
          : field->is_repeated() ? Node{{"type", "array"}, {"items", value_of(*field)}}
                                 : value_of(*field);
      if (param.min_count() > 0) value["minItems"] = param.min_count();
      if (param.has_max_count()) value["maxItems"] = param.max_count();
      const std::string help = describe(*field);
      if (!help.empty()) value["description"] = help;
      schema["properties"][name_of(*field)] = std::move(value);
      if (param.required() && !field->real_containing_oneof())
        schema["required"].push_back(name_of(*field));
    }
    // With no type, validators take either form, and generators still make a class of it.
    if (&type == v1::Vec2::descriptor() || &type == v1::PathPoint::descriptor()) {
      schema.erase("type");
      const Node axis = schema["properties"]["x"];
      schema["prefixItems"] = Node::array({axis, axis, axis});
      schema["minItems"] = 2;
      schema["maxItems"] = 3;
      schema["description"] = "An object, which may also be sent as [x, y] or [x, y, z].";
    }
    if (&type == v1::Selector::descriptor()) {
      schema["description"] =
          "Selects those for which every field given holds. An empty list selects nobody, and is "
          "refused beside ids. With no ids, a field that is null or \"\" is refused unless all is "
          "true.";
    }
    return schema;
  }

  // A default is told and not declared: a generated client would send it, and undo a patch.
  static std::string describe(const Field& field) {
    const v1::Param& param = param_of(field);
    std::string text = param.help() + info_of(field).help();
    if (!param.unit().empty()) text += fmt::format(" In {}.", param.unit());
    if (const std::string initial = initial_text(field); !initial.empty())
      text += fmt::format(" Default: {}.", initial);
    return text.starts_with(' ') ? text.substr(1) : text;
  }

  Node value_of(const Field& field) {
    if (field.message_type()) return reference_to(*field.message_type());
    if (field.enum_type()) return {{"type", "string"}, {"enum", short_names(*field.enum_type())}};
    if (field.cpp_type() == Field::CPPTYPE_STRING) return {{"type", "string"}};
    if (field.cpp_type() == Field::CPPTYPE_BOOL) return {{"type", "boolean"}};
    const bool whole =
        field.cpp_type() != Field::CPPTYPE_DOUBLE && field.cpp_type() != Field::CPPTYPE_FLOAT;
    Node schema{{"type", whole ? "integer" : "number"}, {"format", whole ? "int64" : "double"}};
    if (const v1::Param& param = param_of(field); param.has_min()) {
      schema["minimum"] = param.min();
      schema["maximum"] = param.max();
    }
    return schema;
  }

  Node paths_;
  Node schemas_;
};

}  // namespace

const std::string& openapi_description() {
  static const std::string text = Description().write().dump(1) + "\n";
  return text;
}

}  // namespace hordewire
