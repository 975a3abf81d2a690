#pragma once

// What each verb of `hordewire-cli` does once its flags are read. Each returns the exit code.

#include <optional>
#include <string>
#include <vector>

#include "hordewire/client.h"

namespace hordewire {

struct WatchFlags {
  /// With 0, the verb runs until it is interrupted.
  double seconds = 0;
  std::string trace;
  bool json = false;
};

struct CallFlags {
  std::string command;
  /// "-" is read from standard input.
  std::string body;
  std::string request_id;
};

struct EventsFlags {
  std::vector<std::string> kinds;
  std::optional<uint64_t> after;
  uint32_t epoch = 0;
  double seconds = 0;
  uint64_t count = UINT64_MAX;
};

int watch(const Client::Options& options, const WatchFlags& flags);
int call(Client::Options options, CallFlags flags);
int events(Client::Options options, const EventsFlags& flags);
int rooms(Client::Options options, bool json);

}  // namespace hordewire
