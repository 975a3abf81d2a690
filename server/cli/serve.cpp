#include <spdlog/spdlog.h>

#include <csignal>
#include <set>

#include "demo_scene.h"
#include "proto/base/host_port.h"
#include "proto/base/text.h"
#include "server/access/token.h"
#include "server/cli/hardware.h"
#include "server/cli/log.h"
#include "server/net/machine.h"

namespace hordewire {
namespace {

Result<std::vector<LoadedScene>> load_scenes(const ServeFlags& flags, Hardware hardware) {
  std::vector<LoadedScene> scenes;
  if (flags.demo) {
    Result<LoadedScene> scene =
        load_scene_text(kDemoScene, "demo.toml", hardware,
                        [](const std::filesystem::path&) { return std::string(kReadyProfiles); });
    if (!scene) return scene.fault();
    scenes.push_back(std::move(*scene));
  }
  std::set<std::string> names;
  for (const std::string& path : flags.scenes) {
    Result<LoadedScene> scene = load_scene(path, hardware);
    if (!scene) return scene.fault();
    if (!names.insert(scene->room).second) {
      return invalid(path, "room: another scene is also called " + in_quotes(scene->room));
    }
    scenes.push_back(std::move(*scene));
  }
  return scenes;
}

Result<Settings> settings_from(const ServeFlags& flags) {
  const Result<Hardware> hardware = choose_hardware(flags.machine);
  if (!hardware) return hardware.fault();
  if (flags.settings.keep_history && flags.settings.state_dir.empty())
    return invalid("--keep-history", "needs --state-dir");
  Settings settings = flags.settings;
  settings.hardware = *hardware;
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
  Supervision supervision{.exit_when_empty = flags.exit_when_empty};
  if (flags.first_room_seconds)
    supervision.first_room_timeout = from_seconds(*flags.first_room_seconds);
  if (!flags.agones) return supervision;
  const char* variable = std::getenv("AGONES_SDK_HTTP_PORT");
  supervision.agones_port = parse_port(variable ? variable : "");
  if (supervision.agones_port.value_or(0) != 0) return supervision;
  return invalid("--agones", "needs a port in AGONES_SDK_HTTP_PORT, which Agones sets");
}

void announce(Server& server, const ServeFlags& flags) {
  constexpr double kMadeTokenSeconds = 30 * 86'400;
  const bool tls = !flags.secrets.tls_cert.empty();
  const std::vector<std::string>& keys = server.hub().settings().keys;
  fmt::print("listening on {}\n", server.address());
  if (flags.secrets.keys.empty() && !keys.empty()) {
    Grant grant = Grant::open();
    grant.expires_at = server.hub().host().unix_time() + kMadeTokenSeconds;
    fmt::print(
        "no --key-file, so the key is random; this link's token may do "
        "anything:\n{}://{}/#token={}\n",
        tls ? "https" : "http", server.address(), sign_token(grant, keys.front()));
  } else {
    fmt::print("see it at {}://{}/{}\n", tls ? "https" : "http", server.address(),
               keys.empty() ? "" : "#token=TOKEN");
  }
  std::fflush(stdout);
  if (!tls && !server.is_loopback())
    spdlog::warn("no --tls-cert, so tokens and UDP keys travel in the clear");
}

}  // namespace

MaybeFault serve(const ServeFlags& flags) {
  // The secrets have yet to be read, so there is nothing to read again.
  std::signal(SIGHUP, SIG_IGN);
  const std::function<uint64_t()> dropped_log_lines = never_wait_for_the_log();
  const Result<Settings> settings = settings_from(flags);
  if (!settings) return settings.fault();
  Result<Supervision> supervision = supervision_from(flags);
  if (!supervision) return supervision.fault();
  supervision->dropped_log_lines = dropped_log_lines;
  Result<std::vector<LoadedScene>> scenes = load_scenes(flags, settings->hardware);
  if (!scenes) return scenes.fault();
  const Result<std::unique_ptr<Server>> server =
      Server::listen(flags.listen, *settings, flags.secrets);
  if (!server) return server.fault();
  std::signal(SIGXFSZ, SIG_IGN);  // A limit on a file's size is then an error like a full disk.
  if (auto fault = (*server)->hub().recover()) return fault;
  for (LoadedScene& scene : *scenes) {
    if (auto fault = (*server)->hub().rooms().open(std::move(scene))) return fault;
  }
  spdlog::info("{} threads for a large room, and {} MiB of memory", settings->hardware.threads,
               settings->max_memory_bytes / kMiB);
  (*server)->catch_signals();
  announce(**server, flags);
  (*server)->run(*supervision);
  return {};
}

}  // namespace hordewire
