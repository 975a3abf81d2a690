#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "hordewire/v1/stream.pb.h"
#include "proto/wire/chunk.h"
#include "server/room/event_batch.h"
#include "sim/commands/simulation.h"

namespace hordewire {

struct Death {
  uint32_t id = 0;
  /// This is a backend's number, or `kKilled`.
  uint32_t reason = 0;
};

/// A room at one moment, quantised once so that all clients hold the same numbers.
struct Snapshot {
  struct Population {
    /// The records are in no order.
    std::vector<Record> records;
    /// These are the deaths since the snapshot before.
    std::vector<Death> deaths;
  };

  uint64_t sequence = 0;
  uint64_t tick = 0;
  uint64_t time_us = 0;
  uint32_t newest_id = 0;
  /// In a paused room every agent is sent exactly.
  bool is_paused = false;
  int32_t error_bound = 0;
  std::array<Population, kLayerCount> layers;
  TargetPlaces targets;

  Population& operator[](Layer layer) { return layers[size_t(layer)]; }
};

/// Replaces the tick, the error bound, the records and the targets' places.
void capture(const World& world, Snapshot& snapshot);
TargetPlaces places_of(const Targets& targets);
void add_deaths(const Changes& changes, Snapshot& snapshot);
/// Returns nothing if no obstacle, link, profile or target has come, gone or changed its
/// description.
std::optional<v1::SceneUpdate> describe_changes(const Simulation& simulation,
                                                const Changes& changes);

}  // namespace hordewire
