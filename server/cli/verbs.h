#pragma once

// What each verb of `hordewire` does once its flags are read.

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "server/net/server.h"

namespace hordewire {

struct MachineFlags {
  /// With 0, it takes as many threads as the process may use.
  size_t threads = 0;
  std::string simd = "auto";
};

struct PictureFlags {
  std::string path;
  /// X, Y and a radius, or nothing.
  std::vector<double> view;
  /// The lowest and the highest, or nothing.
  std::vector<double> heights;
};

struct ServeFlags {
  std::vector<std::string> scenes;
  /// The built-in scene to serve, which also names its room. It is empty for `serve`.
  std::string demo;
  bool exit_when_empty = false;
  std::optional<double> first_room_seconds;
  double drain_seconds = 0;
  bool agones = false;
  bool no_key = false;
  bool cleartext = false;
  std::string listen;
  MachineFlags machine;
  SecretFiles secrets;
  /// Flags fill all of this but the keys, the executor options and the three settings below.
  Settings settings;
  /// With 0, the limit is most of what the process may use.
  size_t max_memory_mib = 0;
  double client_timeout_seconds = to_seconds(Settings().client_timeout);
  double checkpoint_seconds = to_seconds(Settings().checkpoint_every);
};

struct TokenFlags {
  std::string key_file;
  std::string role;
  std::string room;
  std::string subject;
  std::string target;
  double ttl_seconds = 3600;
  std::optional<double> view_radius;
  std::optional<double> max_speed;
  bool no_move = false;
};

struct OutputFlags {
  std::string trace;
  uint32_t trace_every = 1;
  std::string events;
  uint32_t trail_ticks = 0;
  PictureFlags picture;
  bool json = false;
};

struct SimulateFlags {
  std::string scene;
  uint32_t ticks = 0;
  MachineFlags machine;
  OutputFlags outputs;
};

struct ReplayFlags {
  std::string folder;
  std::optional<uint64_t> from;
  std::optional<uint64_t> to;
  bool verify = false;
  MachineFlags machine;
  OutputFlags outputs;
};

struct CheckFlags {
  std::string scene;
  PictureFlags picture;
  bool json = false;
};

MaybeFault serve(const ServeFlags& flags);
MaybeFault token(const TokenFlags& flags);
MaybeFault simulate(const SimulateFlags& flags);
MaybeFault replay(const ReplayFlags& flags);
MaybeFault check(const CheckFlags& flags);

}  // namespace hordewire
