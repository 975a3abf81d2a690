#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <vector>

#include "proto/wire/protocol.h"

namespace hordewire {

/// The numbers are those of `v1::Layer`.
enum class Layer : uint8_t { kAgents, kTargets };
inline constexpr size_t kLayerCount = 2;

/// An agent or a target, as it travels.
struct Record {
  /// One more than each of these is its column's id in a compact block.
  enum Column : uint8_t {
    kX,
    kY,
    kFacing,
    kState,
    kProfile,
    kUserData,
    kActionTick,
    kJumps,
    kColumnCount
  };

  uint32_t id = 0;
  std::array<int32_t, kColumnCount> values{};
  bool operator==(const Record&) const = default;
};

/// At most `kMaxChunkRecords`, by ascending id.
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

/// Without the newer there is no older.
struct Baselines {
  Baseline newer;
  Baseline older;
};

}  // namespace hordewire
