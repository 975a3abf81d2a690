#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "base/time.h"
#include "sim/world/pipeline.h"

namespace hordewire {

/// What an operator chooses for a server.
struct Settings {
  /// How long a client may take over a TLS handshake, its hello or the head of a request.
  Duration opening_timeout() const {
    return std::min<Duration>(std::chrono::seconds(10), client_timeout);
  }

  /// With no keys, every client is a backend.
  std::vector<std::string> keys;
  /// Anybody may watch the room of this name, with no token.
  std::string public_room;
  /// Web pages that may use a server with no key, beside its own.
  std::vector<std::string> allowed_origins;
  /// This is empty if clients may name no file.
  std::filesystem::path scene_dir;
  /// This is empty if nothing is stored.
  std::filesystem::path state_dir;
  bool keep_history = false;
  Duration checkpoint_every = std::chrono::seconds(30);
  ExecutorOptions executor_options;
  size_t max_rooms = 1024;
  size_t max_connections = 8192;
  size_t max_memory_bytes = SIZE_MAX;
  /// This caps the stream to one client.
  size_t max_kbps = 250'000;
  /// A client that sends nothing, or reads nothing, for this long is dropped.
  Duration client_timeout = std::chrono::seconds(30);
};

}  // namespace hordewire
