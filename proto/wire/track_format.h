#pragma once

// What the writer and the reader of compact blocks must agree on. docs/protocol.md has the layout.

#include <array>
#include <bit>
#include <cstdint>

#include "proto/wire/track.h"

namespace hordewire {

/// Each chunk is sent as a chain of blocks: a key, which stands alone, and then steps.
struct BlockHead {
  ChunkKey key;
  bool is_key = false;
  bool is_coarse = false;
  /// How many snapshots before this one the chain last took a step, modulo 2³². For a key it may be
  /// 0.
  uint32_t age = 0;
  bool operator==(const BlockHead&) const = default;
};

namespace track_format {

/// The traits are the columns that are not dead-reckoned, and are sent when they change.
inline constexpr size_t kFirstTrait = Record::kState;
inline constexpr size_t kTraits = Record::kZ - Record::kState;
static_assert(kTraits + 4 == Record::kColumnCount, "a new column needs a new kCompactVersion");

// The orders of the Golomb codes.
inline constexpr unsigned kTileOrder = 2;
inline constexpr unsigned kCorrectionOrder = 1;
inline constexpr unsigned kRestOrder = 2;
inline constexpr unsigned kTraitMaskOrder = 1;
inline constexpr unsigned kStateOrder = 2;
inline constexpr unsigned kHeightOrder = 5;
inline constexpr unsigned kRoughVelocityOrder = 4;
inline constexpr unsigned kVelocityOrder = 8;

inline constexpr unsigned kIdOrderBits = 5;
inline constexpr unsigned kQuietBits = 3;
static_assert(Track::kMostQuiet < 1 << kQuietBits);

/// An exact coordinate counts from half a tile before the chunk's own, since a track may be
/// outside.
inline constexpr unsigned kPlaceBits = kTileBits + 1;
constexpr int32_t place_origin(int32_t tile) {
  return wrapped((int64_t{tile} << kTileBits) - (1 << (kTileBits - 1)));
}

/// An agent that crosses into a tile is placed only to the nearest step.
constexpr unsigned rough_place_bits(const Tolerance& tolerance) {
  return std::bit_width(((1U << kTileBits) - 1) / tolerance.step);
}
constexpr int32_t rough_place(int32_t tile, uint32_t steps, const Tolerance& tolerance) {
  return wrapped((int64_t{tile} << kTileBits) + int64_t{steps} * tolerance.step +
                 tolerance.step / 2);
}

/// Returns how many low bits of each gap are written plainly, in a list of `count` out of `total`.
constexpr unsigned gap_bits(size_t count, size_t total) {
  return std::bit_width((total - count) / count >> 1);
}

/// A correction of at most one step on each of x and y has a short code.
struct Nudge {
  int16_t x = 0;
  int16_t y = 0;
  /// The code's length is 0 for the two bits that announce a larger correction.
  uint8_t bits = 0;
};

/// The nudges, by the next four bits of a block.
inline constexpr std::array<Nudge, 16> kNudges = [] {
  std::array<Nudge, 16> nudges;
  for (unsigned code = 0; code < nudges.size(); ++code) {
    const auto sign = [&](unsigned bit) { return static_cast<int16_t>(1 - 2 * (code >> bit & 1)); };
    if (code % 2 == 0) {
      nudges[code] = (code & 2) == 0 ? Nudge{sign(2), 0, 3} : Nudge{0, sign(2), 3};
    } else if (code % 4 == 1) {
      nudges[code] = {sign(2), sign(3), 4};
    }
  }
  return nudges;
}();

}  // namespace track_format
}  // namespace hordewire
