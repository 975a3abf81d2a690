#pragma once

#include <cstdint>
#include <vector>

#include "proto/wire/protocol.h"
#include "proto/wire/record.h"

namespace hordewire {

/// The numbers are those of `v1::Layer`.
enum class Layer : uint8_t { kAgents, kTargets };
inline constexpr size_t kLayerCount = 2;

/// A chunk holds at most `kMaxChunkRecords`, in ascending order of id.
using Records = std::vector<Record>;

/// Names one page of a 32 m tile.
struct ChunkKey {
  Layer layer = Layer::kAgents;
  int32_t tile_x = 0;
  int32_t tile_y = 0;
  uint32_t page = 0;
  auto operator<=>(const ChunkKey&) const = default;
  ChunkKey first_page() const { return {layer, tile_x, tile_y, 0}; }
};

/// Names a snapshot by each of a room's counts.
struct Stamp {
  uint64_t sequence = 0;
  uint64_t tick = 0;
  uint64_t time_us = 0;
};

}  // namespace hordewire
