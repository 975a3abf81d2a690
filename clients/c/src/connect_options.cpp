#include "clients/c/src/connect_options.h"

#include "base/host_port.h"
#include "base/text.h"
#include "proto/schema/json.h"
#include "proto/schema/validate.h"
#include "proto/wire/protocol.h"

namespace hordewire::capi {
namespace {

MaybeFault read_text(const Json& json, std::string& out) {
  if (!json.is_string()) return invalid("", "must be a string");
  out = json.get<std::string>();
  return out.find('\0') == std::string::npos ? MaybeFault() : invalid("", "holds a zero byte");
}

MaybeFault read_flag(const Json& json, bool& out) {
  if (!json.is_boolean()) return invalid("", "must be true or false");
  out = json.get<bool>();
  return {};
}

MaybeFault read_seconds(const Json& json, std::chrono::milliseconds& out) {
  constexpr double kYearSeconds = 365 * 86'400;
  if (!json.is_number() || json.get<double>() < 0 || json.get<double>() > kYearSeconds)
    return invalid("", "must be a number of seconds, from 0 up to a year");
  out = std::chrono::ceil<std::chrono::milliseconds>(
      std::chrono::duration<double>(json.get<double>()));
  return {};
}

MaybeFault read_server(const Json& json, std::string& out) {
  if (auto fault = read_text(json, out)) return fault;
  const Result<HostPort> parts = parse_host_port(out);
  return parts ? MaybeFault() : parts.fault();
}

MaybeFault read_events(const Json& json, std::optional<v1::EventFilter>& out) {
  if (json == false) out.reset();
  if (json.is_boolean()) return {};
  if (!json.is_array()) return invalid("", "must be true, false or a list of kinds");
  const auto& choice = *v1::Event::descriptor()->FindOneofByName("kind");
  std::vector<std::string> known(choice.field_count());
  for (int i = 0; i < choice.field_count(); ++i) known[i] = name_of(*choice.field(i));
  for (size_t i = 0; i < json.size(); ++i) {
    std::string kind;
    if (const MaybeFault fault = read_text(json[i], kind)) return fault->within("", i);
    if (std::ranges::count(known, lower_case(kind)) == 0)
      return invalid("", "unknown event " + in_quotes(kind) + suggestion(kind, known))
          .within("", i);
    if (std::ranges::count(out->kinds(), lower_case(kind)) == 0) out->add_kinds(lower_case(kind));
  }
  // To a server, a list of no kinds means all of them.
  if (json.empty()) out.reset();
  return {};
}

MaybeFault read_valid(const Json& json, Message& out) {
  const MaybeFault fault = read_json(json, out);
  return fault ? fault : validate(out);
}

MaybeFault read_own_option(const std::string& key, const Json& value, Client::Options& out) {
  if (key == "server") return read_server(value, out.server);
  if (key == "room") return read_text(value, out.room);
  if (key == "token") return read_text(value, out.token);
  if (key == "tls") return read_flag(value, out.tls);
  if (key == "ca_file") return read_text(value, out.ca_file);
  if (key == "watch") return read_flag(value, out.watch);
  if (key == "events") return read_events(value, out.events);
  if (key == "connect_timeout") return read_seconds(value, out.connect_timeout);
  if (key == "reconnect_timeout") return read_seconds(value, out.reconnect_timeout);
  return invalid(
      "", "unknown key" + suggestion(key, {"server", "room", "token", "tls", "ca_file", "watch",
                                           "view", "events", "transport", "max_kbps",
                                           "connect_timeout", "reconnect_timeout"}));
}

}  // namespace

Result<Client::Options> parse_connect_options(std::string_view text) {
  const Result<Json> json = parse_json(text);
  if (!json) return json.fault();
  if (!json->is_object()) return invalid("", "the options must be a JSON object");
  Client::Options options;
  options.events.emplace();
  // Three of the options are the protocol's own, so its schema checks them.
  Json of_watch = Json::object();
  for (const auto& [key, value] : json->get_ref<const Json::object_t&>()) {
    if (value.is_null()) continue;
    if (key == "view" || key == "transport" || key == "max_kbps") {
      of_watch[key] = value;
    } else if (const MaybeFault fault = read_own_option(key, value, options)) {
      return fault->within(printable(key));
    }
  }
  // A server refuses a reader of events that joins no room.
  if (options.room == kEveryRoom) options.events.reset();
  v1::Watch watch;
  if (const MaybeFault fault = read_valid(of_watch, watch)) return *fault;
  options.view = watch.view();
  options.transport = watch.transport();
  options.max_kbps = watch.max_kbps();
  return options;
}

Result<v1::View> parse_view(std::string_view text) {
  const Result<Json> json = parse_json(text);
  v1::View view;
  if (const MaybeFault fault = json ? read_valid(*json, view) : json.fault())
    return fault->within("view");
  return view;
}

}  // namespace hordewire::capi
