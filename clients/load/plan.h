#pragma once

#include <map>
#include <string>

#include "hordewire/client.h"

namespace hordewire {

/// What one run does. Counts are for each room.
struct LoadPlan {
  size_t rooms = 1;
  size_t agents = 0;
  size_t clients = 0;
  /// So many of the clients each move a target. The others watch one of them.
  size_t players = 64;
  size_t doors = 0;
  double seconds = 10;
  /// A negative ramp means a second, and one more for each 500 clients.
  double ramp_seconds = -1;
  double decode_percent = 100;
  double loss_percent = 0;
  double rtt_ms = 0;
  double view_radius = 50;

  /// How bots connect: the server, TLS, the transport and so on.
  Client::Options connection;
  /// Signs each bot's own token, if it is not empty.
  std::string key;

  size_t player_count() const { return std::min(players, clients); }
  double ramp() const {
    return ramp_seconds >= 0 ? ramp_seconds : 1 + static_cast<double>(rooms * clients) / 500;
  }
};

inline const std::map<std::string, LoadPlan>& load_presets() {
  static const std::map<std::string, LoadPlan> all{
      {"smoke", {.agents = 500, .clients = 4, .doors = 2, .seconds = 5}},
      {"matches",
       {.rooms = 20,
        .agents = 1000,
        .clients = 4,
        .doors = 2,
        .seconds = 20,
        .loss_percent = 1,
        .rtt_ms = 50}},
      {"horde",
       {.agents = 100'000,
        .clients = 1000,
        .seconds = 20,
        .decode_percent = 10,
        .loss_percent = 2,
        .rtt_ms = 100}},
      {"bad-network",
       {.agents = 5000,
        .clients = 16,
        .doors = 4,
        .seconds = 20,
        .loss_percent = 15,
        .rtt_ms = 250}}};
  return all;
}

}  // namespace hordewire
