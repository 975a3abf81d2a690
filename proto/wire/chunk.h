#pragma once

#include <array>
#include <cstdint>
#include <memory>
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

/// What a chunk held some snapshots ago. An age of 0 means none.
struct Baseline {
  uint32_t age = 0;
  const Records* records = nullptr;
};

/// The two earlier versions that a block is predicted from. Without the newer there is no older.
struct Baselines {
  Baseline newer;
  Baseline older;
};

}  // namespace hordewire
