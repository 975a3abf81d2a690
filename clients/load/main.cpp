#include "base/command_line.h"
#include "base/limits.h"
#include "clients/cli/flags.h"
#include "clients/load/verb.h"

namespace hordewire {
namespace {

constexpr double kLongestRunSeconds = 3600;

void add_plan(CLI::App& app, LoadPlan& plan, std::string& preset) {
  std::vector<std::string> names;
  for (const auto& [name, settings] : load_presets()) names.push_back(name);
  app.add_option("--preset", preset, "Where the flags below start from")
      ->transform(CLI::IsMember(names, CLI::ignore_case))
      ->capture_default_str();
  const auto add_count = [&](const char* flag, size_t& value, size_t least, size_t most,
                             const char* help) {
    app.add_option(flag, value, help)->check(CLI::Range(least, most));
  };
  const auto add_number = [&](const char* flag, double& value, double least, double most,
                              const char* help) {
    app.add_option(flag, value, help)->check(CLI::Range(least, most));
  };
  add_count("--rooms", plan.rooms, 1, 1000, "How many");
  add_count("--agents", plan.agents, 0, kMaxAgents, "In each room");
  add_count("--clients", plan.clients, 0, kMostLoadClients, "In each room");
  add_count("--players", plan.players, 0, kMaxTargets,
            "Clients of each room that move and shoot [64]; the others watch them");
  add_count("--doors", plan.doors, 0, 1000, "In each room. Any at all make agents route.");
  add_number("--seconds", plan.seconds, 0.5, kLongestRunSeconds,
             "How long to measure, after the ramp");
  add_number("--ramp", plan.ramp_seconds, 0, kLongestRunSeconds,
             "Seconds over which clients join [1, and 1 for each 500]");
  add_number("--decode", plan.decode_percent, 0, 100,
             "Percent of clients that decode; the others only acknowledge");
  add_number("--loss", plan.loss_percent, 0, 100, "Percent of datagrams to lose, each way");
  add_number("--rtt-ms", plan.rtt_ms, 0, 2000, "Round-trip time to add");
  add_number("--view-radius", plan.view_radius, 1, 50'000, "Metres that each client sees [50]");
  add_stream_choices(app, plan.connection);
}

int run(int argc, char** argv) {
  CLI::App app("Plays matches on a hordewire server with bots, and measures it.", "hordewire-load");
  app.set_version_flag("--version", "hordewire-load " HORDEWIRE_VERSION);
  LoadFlags flags;
  std::string preset = "smoke";
  Client::Options& connection = flags.plan.connection;
  CLI::Option* server =
      app.add_option("--server", connection.server, "Left out, it starts its own on loopback")
          ->type_name("HOST:PORT");
  app.add_option("--key-file", flags.key_file, "The server's key, to sign each bot's token")
      ->type_name("FILE")
      ->delimiter(',')
      ->multi_option_policy(CLI::MultiOptionPolicy::TakeFirst)
      ->envname("HORDEWIRE_KEY_FILE");
  app.add_flag("--tls", connection.tls, "Connect with TLS")->needs(server);
  app.add_option("--ca", connection.ca_file, "Trust these PEM certificates alone; implies --tls")
      ->type_name("FILE")
      ->check(CLI::ExistingFile)
      ->needs(server);
  add_plan(app, flags.plan, preset);
  app.add_option("--threshold", flags.thresholds, "Such as 'tick_ms.p99<16'; a miss exits with 1")
      ->allow_extra_args(false);
  app.add_option("--find-capacity", flags.find_capacity,
                 "Search for the most that keep the thresholds")
      ->expected(0, 1)
      ->default_str("agents")
      ->transform(CLI::IsMember({"agents", "clients"}, CLI::ignore_case));
  app.add_option("--json", flags.json, "Write the result; - prints it in place of the summary")
      ->type_name("FILE");
  app.add_option("--html", flags.html, "Write a report with charts")->type_name("FILE");
  app.add_flag("--quiet", flags.quiet, "Show no progress");
  app.footer(
      "Examples:\n  hordewire-load --preset matches --threshold 'tick_ms.p99<16' --html "
      "report.html\n"
      "  hordewire-load --clients 8 --find-capacity agents\n\n"
      "Exit codes: 0 passed, 1 a threshold was missed, 2 bad usage, 3 the tester itself fell "
      "behind.");
  // Once to learn the preset, and again for the flags that change it.
  if (const auto code = parse_command_line(app, argc, argv)) return *code;
  flags.plan = load_presets().at(preset);
  connection.server.clear();
  if (const auto code = parse_command_line(app, argc, argv)) return *code;
  return test_load(flags);
}

}  // namespace
}  // namespace hordewire

int main(int argc, char** argv) { return hordewire::guard(hordewire::run, argc, argv); }
