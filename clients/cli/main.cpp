#include <fmt/format.h>

#include "base/command_line.h"
#include "clients/cli/flags.h"
#include "clients/cli/verbs.h"

namespace hordewire {
namespace {

constexpr double kMaxSeconds = 1e7;
constexpr int64_t kMaxEvents = int64_t{1} << 53;

void add_connection(CLI::App& app, Client::Options& options) {
  app.add_option("--server", options.server, "The server's address")
      ->type_name("HOST:PORT")
      ->capture_default_str()
      ->envname("HORDEWIRE_SERVER");
  app.add_option("--room", options.room, "Not needed when the token or the server has one room");
  app.add_option("--token", options.token, "Not needed by a server with no key")
      ->envname("HORDEWIRE_TOKEN");
  app.add_flag("--tls", options.tls, "Connect with TLS");
  app.add_option("--ca", options.ca_file, "Trust these PEM certificates alone; implies --tls")
      ->type_name("FILE")
      ->check(CLI::ExistingFile);
}

void add_view(CLI::App& verb, v1::View& view) {
  const auto look = [&view](const std::vector<double>& circle) {
    assign(*view.mutable_center(), Vec2{circle[0], circle[1]});
    view.set_radius(circle[2]);
  };
  CLI::Option* fixed =
      verb.add_option_function<std::vector<double>>("--view", look, "In metres [the whole room]")
          ->type_name("X,Y,RADIUS")
          ->delimiter(',')
          ->expected(3)
          ->allow_extra_args(false);
  CLI::Option* follow = verb.add_option_function<std::string>(
                                "--follow", [&view](const std::string& id) { view.set_follow(id); },
                                "Watch round a target")
                            ->type_name("ID")
                            ->excludes(fixed);
  verb.add_option_function<double>(
          "--view-radius", [&view](double radius) { view.set_radius(radius); },
          "How far round it [50]")
      ->needs(follow);
}

void add_seconds(CLI::App& verb, double& seconds) {
  verb.add_option("--seconds", seconds, "Stop after this long [at Ctrl-C]")
      ->check(CLI::Range(0.001, kMaxSeconds));
}

CLI::App& add_events(CLI::App& app, Client::Options& options, EventsFlags& flags) {
  CLI::App& verb = *app.add_subcommand("events", "Print a room's events, a line of JSON for each");
  add_connection(verb, options);
  verb.add_option("--kinds", flags.kinds, "Such as strike_landed,despawned [all]")->delimiter(',');
  const auto add_whole = [&](const char* flag, auto& value, int64_t most, const char* help) {
    verb.add_option(flag, value, help)->check(CLI::Range(int64_t{0}, most));
  };
  add_whole("--after", flags.after, kMaxEvents, "Start after this seq [from now]");
  add_whole("--epoch", flags.epoch, UINT32_MAX, "The epoch that --after is from");
  add_whole("--count", flags.count, kMaxEvents, "Stop after so many");
  add_seconds(verb, flags.seconds);
  verb.footer("Example:\n  hordewire-cli events --kinds strike_landed --count 10");
  return verb;
}

std::string call_footer() {
  std::string text = "Commands:\n";
  for (const Field* field : command_fields()) {
    text += fmt::format("  {:<17}{}\n", field->name(), info_of(*field).help());
  }
  return text + R"(  batch            Applies {"commands": [...]} whole, or not at all.

Examples:
  hordewire-cli call status
  hordewire-cli call set_target '{"id": "p1", "position": [10, 5]}'
  hordewire-cli call set_profile '{"name": "default", "profile": {"movement": {"max_speed": 7}}}')";
}

int run(int argc, char** argv) {
  CLI::App app("Watches and commands a hordewire server.", "hordewire-cli");
  app.set_version_flag("--version", "hordewire-cli " HORDEWIRE_VERSION);
  app.require_subcommand(1);
  app.footer("Examples:\n  hordewire-cli watch\n  hordewire-cli call status");
  Client::Options options;

  WatchFlags watching;
  CLI::App& watcher = *app.add_subcommand("watch", "Follow the stream, and show what it takes");
  add_connection(watcher, options);
  add_stream_choices(watcher, options);
  add_view(watcher, options.view);
  add_seconds(watcher, watching.seconds);
  watcher.add_option("--trace", watching.trace, "Write what is decoded as CSV")->type_name("FILE");
  watcher.add_flag("--json", watching.json, "Print only a summary, as JSON");
  watcher.footer("Example:\n  hordewire-cli watch --transport udp --seconds 10 --trace seen.csv");

  CallFlags calling;
  CLI::App& caller = *app.add_subcommand("call", "Send a command, and print its reply as JSON");
  add_connection(caller, options);
  caller.add_option("command", calling.command, "One of those below")->required();
  caller.add_option("json", calling.body, "Its fields, or - to read them from standard input");
  caller.add_option("--request-id", calling.request_id,
                    "A repeat gets the first reply, and does nothing");
  caller.footer(call_footer());

  EventsFlags listening;
  const CLI::App& listener = add_events(app, options, listening);
  bool rooms_as_json = false;
  CLI::App& lister = *app.add_subcommand("rooms", "List the server's rooms");
  add_connection(lister, options);
  lister.add_flag("--json", rooms_as_json, "Print them as JSON");
  if (const auto code = parse_command_line(app, argc, argv)) return *code;
  if (listener.parsed()) return events(options, listening);
  if (lister.parsed()) return rooms(options, rooms_as_json);
  return watcher.parsed() ? watch(options, watching) : call(options, calling);
}

}  // namespace
}  // namespace hordewire

int main(int argc, char** argv) { return hordewire::guard(hordewire::run, argc, argv); }
