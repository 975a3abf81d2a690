#pragma once

// The numbers that both ends must agree on. docs/protocol.md explains them.

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "base/limits.h"

namespace hordewire {

/// Opens a native connection. Its first byte starts neither HTTP nor TLS.
inline constexpr std::string_view kPreamble = "\x89HWR";
inline constexpr uint32_t kProtocolVersion = 1;

/// In a token this means any room, and in a `Hello` it means none.
inline constexpr std::string_view kEveryRoom = "*";
inline constexpr double kDefaultViewRadiusM = 50;

/// Game engines' WebSocket buffers are small.
inline constexpr size_t kMaxServerMessageBytes = 32 * kKiB - 1;
inline constexpr size_t kMaxDatagramBytes = 1200;  // Fits IPv6's 1,280 with room for a tunnel.
inline constexpr size_t kSealBytes = 4 + 8 + 16;   // Connection id, counter, tag.
inline constexpr size_t kFrameOverheadBytes = 72;
inline constexpr size_t kMaxBlockBytes = 1100;
static_assert(kMaxBlockBytes + kFrameOverheadBytes + kSealBytes <= kMaxDatagramBytes);

inline constexpr int32_t kWireUnitsPerMeter = 64;
inline constexpr int kTileBits = 11;
inline constexpr double kTileM = 32;
static_assert(1 << kTileBits == kTileM * kWireUnitsPerMeter);
inline constexpr size_t kMaxChunkRecords = 127;
/// A baseline is at most this many snapshots old, and clients drop frames that are older.
inline constexpr uint64_t kMaxBaselineAge = 15;

}  // namespace hordewire
