#pragma once

#include <string>
#include <vector>

#include "server/hub/hub.h"

namespace hordewire {

/// A server's figures at one moment, which can then be printed on any thread.
struct Metrics {
  struct OfRoom {
    std::string name;
    RoomStats stats;
    uint32_t clients = 0;
    uint64_t blocks_encoded = 0;
  };

  static Metrics take(Hub& hub);
  /// Returns the figures in Prometheus's text format.
  std::string text() const;

  std::vector<OfRoom> rooms;
  Counters counters;
  size_t stuck_rooms = 0;
  size_t failed_rooms = 0;
  size_t memory_bytes = 0;
  double network_cpu_seconds = 0;
  double cpu_seconds = 0;
};

}  // namespace hordewire
