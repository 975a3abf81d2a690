#include <spdlog/spdlog.h>

#include <csignal>
#include <set>

#include "base/host_port.h"
#include "base/text.h"
#include "demo_scene.h"
#include "server/access/token.h"
#include "server/cli/executor_options.h"
#include "server/cli/log.h"
#include "server/net/machine.h"

namespace hordewire {
namespace {

Result<std::vector<LoadedScene>> load_scenes(const ServeFlags& flags,
                                             ExecutorOptions executor_options) {
  std::vector<LoadedScene> scenes;
  if (!flags.demo.empty()) {
    const std::string_view text = flags.demo == "battle"  ? kBattleScene
                                  : flags.demo == "siege" ? kSiegeScene
                                                          : kDemoScene;
    Result<LoadedScene> scene =
        load_scene_text(text, flags.demo + ".toml", executor_options,
                        [](const std::filesystem::path&) { return std::string(kReadyProfiles); });
    if (!scene) return scene.fault();
    scenes.push_back(std::move(*scene));
  }
  std::set<std::string> names;
  for (const std::string& path : flags.scenes) {
    Result<LoadedScene> scene = load_scene(path, executor_options);
    if (!scene) return scene.fault();
    if (!names.insert(scene->room).second) {
      return invalid(path, "room: another scene is also called " + in_quotes(scene->room));
    }
    scenes.push_back(std::move(*scene));
  }
  return scenes;
}

Result<Settings> settings_from(const ServeFlags& flags) {
  const Result<ExecutorOptions> executor_options = choose_executor_options(flags.machine);
  if (!executor_options) return executor_options.fault();
  if (flags.settings.keep_history && flags.settings.state_dir.empty())
    return invalid("--keep-history", "needs --state-dir");
  Settings settings = flags.settings;
  settings.executor_options = *executor_options;
  settings.client_timeout = from_seconds(flags.client_timeout_seconds);
  settings.checkpoint_every = from_seconds(flags.checkpoint_seconds);
  settings.max_memory_bytes =
      flags.max_memory_mib > 0 ? flags.max_memory_mib * kMiB : usable_memory_bytes() / 5 * 4;
  for (std::string& origin : settings.allowed_origins) {
    origin = lower_case(origin.ends_with('/') ? origin.substr(0, origin.size() - 1) : origin);
  }
  return settings;
}

Result<Supervision> supervision_from(const ServeFlags& flags) {
  Supervision supervision{.exit_when_empty = flags.exit_when_empty,
                          .drain = from_seconds(flags.drain_seconds)};
  if (flags.first_room_seconds)
    supervision.first_room_timeout = from_seconds(*flags.first_room_seconds);
  if (!flags.agones) return supervision;
  const char* variable = std::getenv("AGONES_SDK_HTTP_PORT");
  supervision.agones_port = parse_port(variable ? variable : "");
  if (supervision.agones_port.value_or(0) != 0) return supervision;
  return invalid("--agones", "needs a port in AGONES_SDK_HTTP_PORT, which Agones sets");
}

/// Off loopback, neither a way in nor a token is ever open to others unless a flag says so.
MaybeFault guard_access(Server& server, const ServeFlags& flags) {
  if (server.is_loopback()) return {};
  if (!flags.secrets.keys.empty()) {
    if (!flags.secrets.tls_cert.empty() || flags.cleartext) return {};
    return invalid("--listen",
                   "is not loopback, so tokens would cross the network in the clear; give "
                   "--tls-cert and --tls-key, or --cleartext on a network that you trust");
  }
  if (flags.no_key) {
    spdlog::warn("no key, so whoever reaches this port may do anything");
  } else if (!flags.demo.empty()) {
    server.hub().set_keys({random_key()});
    server.hub().make_public(flags.demo);
  } else {
    return invalid(
        "--listen",
        "is not loopback, so give --key-file, or --no-key if only you can reach the port");
  }
  return {};
}

void announce(Server& server, const ServeFlags& flags) {
  fmt::print("listening on {}\n", server.address());
  fmt::print("see it at {}://{}/{}\n", flags.secrets.tls_cert.empty() ? "http" : "https",
             server.address(), flags.secrets.keys.empty() ? "" : "#token=TOKEN");
  if (!server.hub().settings().public_room.empty())
    fmt::print("anybody may watch; to play, start it with --key-file or --no-key\n");
  std::fflush(stdout);
}

}  // namespace

MaybeFault serve(const ServeFlags& flags) {
  // The secrets have yet to be read, so there is nothing to read again.
  std::signal(SIGHUP, SIG_IGN);
  const std::function<uint64_t()> dropped_log_lines = never_wait_for_the_log();
  const Result<Settings> settings = settings_from(flags);
  if (!settings) return settings.fault();
  keep_little_spare_memory(settings->max_memory_bytes);
  Result<Supervision> supervision = supervision_from(flags);
  if (!supervision) return supervision.fault();
  supervision->dropped_log_lines = dropped_log_lines;
  Result<std::vector<LoadedScene>> scenes = load_scenes(flags, settings->executor_options);
  if (!scenes) return scenes.fault();
  const Result<std::unique_ptr<Server>> server =
      Server::listen(flags.listen, *settings, flags.secrets);
  if (!server) return server.fault();
  if (auto fault = guard_access(**server, flags)) return fault;
  std::signal(SIGXFSZ, SIG_IGN);  // A limit on a file's size is then an error like a full disk.
  if (auto fault = (*server)->hub().recover()) return fault;
  for (LoadedScene& scene : *scenes) {
    if (auto fault = (*server)->hub().rooms().open(std::move(scene))) return fault;
  }
  spdlog::info("{} threads for a large room, and {} MiB of memory",
               settings->executor_options.threads, settings->max_memory_bytes / kMiB);
  (*server)->catch_signals();
  announce(**server, flags);
  return (*server)->run(*supervision);
}

}  // namespace hordewire
