#pragma once

#include <compare>
#include <cstdint>

#include "base/assert.h"
#include "base/limits.h"
#include "proto/wire/chunk.h"
#include "proto/wire/protocol.h"

namespace hordewire {

/// A chunk's key in one word, which sorts as the key does. Each client has one for every chunk in
/// its view and for every block on its way.
class PackedKey {
  static constexpr int kFieldBits = 32 - kTileBits;
  static constexpr uint32_t kFieldMask = (1U << kFieldBits) - 1;

 public:
  /// The tile of any record lies between the first two of these.
  static constexpr int32_t kFirstTile = INT32_MIN >> kTileBits;
  static constexpr int32_t kLastTile = INT32_MAX >> kTileBits;
  static constexpr uint32_t kLastPage = kFieldMask;
  static_assert(kLayerCount <= 2 && 3 * kFieldBits < 64 && kMaxAgents <= kLastPage);

  PackedKey() = default;
  explicit PackedKey(const ChunkKey& key) : bits_(static_cast<uint64_t>(key.layer)) {
    bits_ = bits_ << kFieldBits | static_cast<uint32_t>(key.tile_x - kFirstTile);
    bits_ = bits_ << kFieldBits | static_cast<uint32_t>(key.tile_y - kFirstTile);
    bits_ = bits_ << kFieldBits | key.page;
    HORDEWIRE_ASSERT(unpack() == key);
  }

  ChunkKey unpack() const {
    const auto field = [&](int i) {
      return static_cast<uint32_t>(bits_ >> i * kFieldBits) & kFieldMask;
    };
    return {static_cast<Layer>(bits_ >> 3 * kFieldBits),
            static_cast<int32_t>(field(2)) + kFirstTile,
            static_cast<int32_t>(field(1)) + kFirstTile, field(0)};
  }
  auto operator<=>(const PackedKey&) const = default;

 private:
  uint64_t bits_ = 0;
};

}  // namespace hordewire
