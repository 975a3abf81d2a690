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
/// Names the layout of compact blocks. Two ends that differ in it use plain ones.
inline constexpr uint32_t kCompactVersion = 2;

/// In a token this means any room, and in a `Hello` it means none.
inline constexpr std::string_view kEveryRoom = "*";
inline constexpr double kDefaultViewRadiusM = 50;

/// Game engines' WebSocket buffers are small.
inline constexpr size_t kMaxServerMessageBytes = 32 * kKiB - 1;
inline constexpr size_t kMaxDatagramBytes = 1200;  // Fits IPv6's 1,280 with room for a tunnel.
inline constexpr size_t kSealBytes = 4 + 8 + 16;   // Connection id, counter, tag.
inline constexpr size_t kFrameOverheadBytes = 72;
/// With its tag and its length, a block fills the rest.
inline constexpr size_t kMaxBlockBytes = 1097;
/// A step may be sent late, inside a `LateBlocks` that takes this many bytes more.
inline constexpr size_t kLateOverheadBytes = 36;
static_assert(3 + kMaxBlockBytes + kFrameOverheadBytes + kSealBytes <= kMaxDatagramBytes);

inline constexpr int32_t kWireUnitsPerMeter = 64;
inline constexpr int kTileBits = 11;
inline constexpr double kTileM = 32;
static_assert(1 << kTileBits == kTileM * kWireUnitsPerMeter);
inline constexpr size_t kMaxChunkRecords = 127;
/// Clients drop a frame that is more snapshots than this behind the newest.
inline constexpr uint64_t kMaxFrameAge = 15;
/// A step is sent at most this many snapshots after its own.
inline constexpr uint64_t kMaxStepAge = 30;

/// The largest error bound, in wire units.
inline constexpr int32_t kMaxErrorBound = kWireUnitsPerMeter;
constexpr int32_t to_error_bound(double stream_error_m) {
  return static_cast<int32_t>(stream_error_m * kWireUnitsPerMeter);
}

}  // namespace hordewire
