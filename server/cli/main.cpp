#include "base/command_line.h"
#include "base/host_port.h"
#include "server/cli/log.h"
#include "server/cli/verbs.h"

namespace hordewire {
namespace {

constexpr size_t kMaxThreads = 256;
constexpr uint32_t kMaxTrailTicks = 10'000;
constexpr uint32_t kMaxTicks = 100'000'000;

CLI::Option* add_threads(CLI::App& verb, MachineFlags& flags) {
  return verb.add_option("--threads", flags.threads, "Threads for a large room [all usable CPUs]")
      ->check(CLI::Range(size_t{1}, kMaxThreads));
}

void add_picture(CLI::App& verb, PictureFlags& flags, const std::string& help) {
  CLI::Option* svg = verb.add_option("--svg", flags.path, help)->type_name("FILE");
  verb.add_option("--view", flags.view, "The part of the world to draw, in metres [all of it]")
      ->type_name("X,Y,RADIUS")
      ->delimiter(',')
      ->expected(3)
      ->allow_extra_args(false)
      ->needs(svg);
  verb.add_option("--heights", flags.heights, "The heights to draw, in metres [all]")
      ->type_name("MIN,MAX")
      ->delimiter(',')
      ->expected(2)
      ->allow_extra_args(false)
      ->needs(svg);
}

void add_serving(CLI::App& verb, ServeFlags& flags, LogFlags& log) {
  const auto add = [&](const std::string& name, auto& value, const char* help) {
    return verb.add_option("--" + name, value, help);
  };
  add("listen", flags.listen, "For TCP, UDP, HTTP and WebSocket; port 0 picks one")
      ->type_name("HOST:PORT")
      ->default_val(kDefaultAddress);
  add("key-file", flags.secrets.keys, "The key that signs tokens; twice while one replaces another")
      ->type_name("FILE")
      ->allow_extra_args(false)
      ->delimiter(',');
  CLI::Option* cert =
      add("tls-cert", flags.secrets.tls_cert, "A PEM certificate chain")->type_name("FILE");
  cert->needs(add("tls-key", flags.secrets.tls_key, "Its PEM key")->type_name("FILE")->needs(cert));
  verb.add_flag("--cleartext", flags.cleartext, "Off loopback, let tokens travel with no TLS");
  verb.add_flag("--no-key", flags.no_key, "Off loopback, let whoever reaches it do anything")
      ->excludes("--key-file");
  add("scene-dir", flags.settings.scene_dir, "Scenes and levels that create_room may name")
      ->check(CLI::ExistingDirectory);
  add("state-dir", flags.settings.state_dir, "Where rooms are stored, to come back after a restart")
      ->type_name("DIR");
  verb.add_flag("--keep-history", flags.settings.keep_history,
                "Delete nothing there, so that whole matches can be replayed");
  add("checkpoint-seconds", flags.checkpoint_seconds, "Between a room's checkpoints")
      ->check(CLI::Range(0.01, 86'400.0))
      ->capture_default_str();
  add("allow-origin", flags.settings.allowed_origins,
      "A web page that may use a server with no key")
      ->type_name("URL")
      ->allow_extra_args(false)
      ->delimiter(',');
  verb.add_flag("--exit-when-empty", flags.exit_when_empty, "End when the last room has closed");
  add("first-room-timeout", flags.first_room_seconds, "End if no room is made in so many seconds")
      ->check(CLI::Range(0.1, 86'400.0));
  add("drain-seconds", flags.drain_seconds, "On SIGTERM, how long open rooms may go on [0]")
      ->check(CLI::Range(0.0, 86'400.0));
  verb.add_flag("--agones", flags.agones, "Report to the Agones sidecar");
  add_threads(verb, flags.machine);
  const auto add_limit = [&](const char* name, size_t& value, const char* help, size_t least = 1) {
    return add(name, value, help)->check(CLI::Range(least, size_t{100'000'000}));
  };
  add_limit("max-rooms", flags.settings.max_rooms, "At once")->capture_default_str();
  add_limit("max-connections", flags.settings.max_connections, "At once")->capture_default_str();
  add_limit("max-kbps", flags.settings.max_kbps, "Of state to each client", 32)
      ->capture_default_str();
  add_limit("max-memory-mib", flags.max_memory_mib, "Nothing more is added beyond it [80% of all]");
  add("client-timeout", flags.client_timeout_seconds,
      "Seconds that a client may be silent, or not read")
      ->check(CLI::Range(0.5, 86'400.0))
      ->capture_default_str();
  add("log-level", log.level, "The least that is logged")
      ->transform(CLI::IsMember({"debug", "info", "warn", "warning", "error"}, CLI::ignore_case))
      ->capture_default_str();
  add("log-format", log.format, "For people or for programs")
      ->transform(CLI::IsMember({"text", "json"}, CLI::ignore_case))
      ->capture_default_str();
  for (CLI::Option* option : verb.get_options()) {
    if (option == verb.get_help_ptr() || option->get_lnames().empty()) continue;
    std::string variable = "HORDEWIRE_" + option->get_lnames().front();
    for (char& letter : variable)
      letter = letter == '-' ? '_' : static_cast<char>(std::toupper(letter));
    option->envname(variable);
  }
}

CLI::App& add_token(CLI::App& app, TokenFlags& flags) {
  CLI::App& verb = *app.add_subcommand("token", "Print a token");
  verb.add_option("--key-file", flags.key_file, "The server's key; of a list, the first")
      ->type_name("FILE")
      ->delimiter(',')
      ->multi_option_policy(CLI::MultiOptionPolicy::TakeFirst)
      ->required()
      ->envname("HORDEWIRE_KEY_FILE");
  verb.add_option("--role", flags.role, "What it allows")
      ->required()
      ->transform(CLI::IsMember({"spectator", "player", "designer", "backend"}, CLI::ignore_case));
  verb.add_option("--room", flags.room, "A room's name, or * for every room")->required();
  verb.add_option("--subject", flags.subject, "Whose it is [the target, or else the role]");
  verb.add_option("--ttl", flags.ttl_seconds, "Seconds until it expires")
      ->check(CLI::Range(1.0, 1e9))
      ->capture_default_str();
  verb.add_option("--target", flags.target, "A player's own target");
  verb.add_option("--view-radius", flags.view_radius, "How far a player sees, in metres [50]");
  verb.add_option("--max-speed", flags.max_speed, "How fast a player may move, in m/s [20]");
  verb.add_flag("--no-move", flags.no_move, "The backend moves this player");
  verb.footer("Example:\n  hordewire token --key-file key --role player --room yard --target p1");
  return verb;
}

void add_running(CLI::App& verb, MachineFlags& machine, OutputFlags& flags) {
  add_threads(verb, machine);
  verb.add_option("--simd", machine.simd, "auto, avx512, avx2, sse4 or scalar; results agree")
      ->capture_default_str();
  CLI::Option* trace = verb.add_option("--trace", flags.trace, "Write every agent's state as CSV")
                           ->type_name("FILE");
  verb.add_option("--trace-every", flags.trace_every, "Ticks between the trace's rows [1]")
      ->check(CLI::Range(1U, kMaxTicks))
      ->needs(trace);
  verb.add_option("--events", flags.events, "Write every event as a line of JSON")
      ->type_name("FILE");
  add_picture(verb, flags.picture, "Draw the last tick");
  verb.add_option("--trail-ticks", flags.trail_ticks,
                  "Also draw the ground covered in so many ticks")
      ->check(CLI::Range(0U, kMaxTrailTicks))
      ->needs("--svg");
  verb.add_flag("--json", flags.json, "Print the result as JSON");
}

CLI::App& add_simulate(CLI::App& app, SimulateFlags& flags) {
  CLI::App& verb =
      *app.add_subcommand("simulate", "Run a scene with no network, as fast as it can");
  verb.add_option("scene", flags.scene, "A TOML scene")->required();
  verb.add_option("--ticks", flags.ticks, "How many ticks to run")
      ->required()
      ->check(CLI::Range(0U, kMaxTicks));
  add_running(verb, flags.machine, flags.outputs);
  verb.footer("Example:\n  hordewire simulate scenes/yard.toml --ticks 300 --svg yard.svg");
  return verb;
}

CLI::App& add_replay(CLI::App& app, ReplayFlags& flags) {
  CLI::App& verb = *app.add_subcommand("replay", "Run a stored room again, exactly as it went");
  verb.add_option("room", flags.folder, "Its folder: STATE_DIR/ROOM")->required();
  verb.add_flag("--verify", flags.verify, "Exit with 1 at the first state hash that differs");
  const auto add_tick = [&](const char* name, std::optional<uint64_t>& tick, const char* help) {
    verb.add_option(name, tick, help)
        ->type_name("TICK")
        ->check(CLI::Range(int64_t{0}, int64_t{1} << 53));
  };
  add_tick("--from", flags.from, "The first tick to write out [the oldest stored]");
  add_tick("--to", flags.to, "The last tick to run [the newest stored]");
  add_running(verb, flags.machine, flags.outputs);
  verb.footer(
      "Examples:\n  hordewire replay state/yard --verify\n  hordewire replay state/yard --to 900 "
      "--svg yard.svg --trail-ticks 60");
  return verb;
}

CLI::App& add_check(CLI::App& app, CheckFlags& flags) {
  CLI::App& verb = *app.add_subcommand("check", "Validate a scene or a level, and describe it");
  verb.add_option("scene", flags.scene, "A TOML scene or a level file")->required();
  add_picture(verb, flags.picture, "Draw it as it starts");
  verb.add_flag("--json", flags.json, "Print the result as JSON");
  verb.footer("Example:\n  hordewire check scenes/depot.map --svg depot.svg");
  return verb;
}

int run(int argc, char** argv) {
  CLI::App app("Runs the hordes of multiplayer games.", "hordewire");
  app.set_version_flag("--version", "hordewire " HORDEWIRE_VERSION);
  app.require_subcommand(1);
  app.footer(
      "Examples:\n  hordewire demo\n  hordewire serve scenes/yard.toml\n  hordewire simulate "
      "--help");
  ServeFlags serving;
  SimulateFlags simulating;
  ReplayFlags replaying;
  CheckFlags checking;
  TokenFlags signing;
  LogFlags log;
  CLI::App& demo = *app.add_subcommand("demo", "Serve a built-in scene");
  demo.add_option("scene", serving.demo, "It also names the room [demo]")
      ->transform(CLI::IsMember({"demo", "battle", "siege"}, CLI::ignore_case));
  add_serving(demo, serving, log);
  demo.footer(
      "Example:\n  hordewire demo    # then open the link that it prints\n  hordewire demo battle");
  CLI::App& server = *app.add_subcommand("serve", "Serve a room for each scene");
  server.add_option("scenes", serving.scenes,
                    "TOML scenes or levels; more rooms come over the API");
  add_serving(server, serving, log);
  server.footer("Example:\n  hordewire serve scenes/yard.toml --listen 127.0.0.1:7700");
  const CLI::App& simulator = add_simulate(app, simulating);
  const CLI::App& replayer = add_replay(app, replaying);
  const CLI::App& validator = add_check(app, checking);
  const CLI::App& signer = add_token(app, signing);
  if (const auto code = parse_command_line(app, argc, argv)) return *code;

  start_logging(log);
  if (demo.parsed() && serving.demo.empty()) serving.demo = "demo";
  if (signer.parsed()) return exit_code(token(signing));
  if (replayer.parsed()) return exit_code(replay(replaying));
  if (simulator.parsed()) return exit_code(simulate(simulating));
  if (validator.parsed()) return exit_code(check(checking));
  return report_end(log, serve(serving));
}

}  // namespace
}  // namespace hordewire

int main(int argc, char** argv) { return hordewire::guard(hordewire::run, argc, argv); }
