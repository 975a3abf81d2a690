#pragma once

// What the writer and the reader of compact blocks must agree on. docs/protocol.md has the layout.

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>

#include "proto/wire/tracks.h"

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
  // This is the whole part of log₂((total - count) / count), or 0, without the division.
  const size_t rest = std::max(total - count, count);
  const auto most = static_cast<unsigned>(std::bit_width(rest) - std::bit_width(count));
  return most - (rest < count << most ? 1 : 0);
}

/// A nudge is a correction of at most this many steps on each of x and y. Nearly all are, so their
/// codes are looked up.
inline constexpr int kLargestNudge = 2;
inline constexpr unsigned kLongestNudgeCode = 10;

struct Code {
  uint16_t bits = 0;
  uint16_t length = 0;
};

constexpr Code code_of_nudge(int x, int y) {
  Code code;
  const auto add = [&](unsigned bits, unsigned length) {
    code = {static_cast<uint16_t>(code.bits | bits << code.length),
            static_cast<uint16_t>(code.length + length)};
  };
  if (x * x + y * y == 1) {
    add((y != 0 ? 2 : 0) | (x + y < 0 ? 4 : 0), 3);
  } else if (x * x + y * y == 2) {
    add(1 | (x < 0 ? 4 : 0) | (y < 0 ? 8 : 0), 4);
  } else {
    add(3, 2);
    for (const int steps : {x, y}) {
      const unsigned shifted = (steps < 0 ? -2 * steps - 1 : 2 * steps) + (1U << kCorrectionOrder);
      const unsigned width = std::bit_width(shifted) - 1;
      add(1U << (width - kCorrectionOrder), width - kCorrectionOrder + 1);
      add(shifted - (1U << width), width);
    }
  }
  return code;
}

/// Calls `visit(x, y, code)` for each nudge.
constexpr void for_each_nudge(auto visit) {
  for (int x = -kLargestNudge; x <= kLargestNudge; ++x) {
    for (int y = -kLargestNudge; y <= kLargestNudge; ++y) visit(x, y, code_of_nudge(x, y));
  }
}

}  // namespace track_format
}  // namespace hordewire
