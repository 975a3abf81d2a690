#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdlib>

#include "proto/wire/chunk.h"

namespace hordewire {

/// How far a chunk's tracks may be from the truth, and what one correction moves them by.
struct Tolerance {
  /// Targets are always exact.
  static constexpr Tolerance of(int32_t error_bound, Layer layer, bool is_coarse) {
    const int32_t bound = layer != Layer::kAgents ? 0
                          : is_coarse             ? 4 * std::max(error_bound, 4)
                                                  : error_bound;
    const int32_t facing_bound = std::min(2 * bound, 16);
    const auto step_for = [](int32_t most) { return std::max(most + (most + 1) / 2, 1); };
    return {bound, step_for(bound), facing_bound, step_for(facing_bound)};
  }

  /// These two are in wire units, on each axis.
  int32_t bound = 0;
  int32_t step = 1;
  /// These two are in 256ths of a turn.
  int32_t facing_bound = 0;
  int32_t facing_step = 1;
};

/// Damaged blocks may carry any number, so sums wrap round.
constexpr int32_t wrapped(int64_t value) { return static_cast<int32_t>(value); }

/// What every client holds of one agent or target.
struct Track {
  static constexpr std::array kAxes{Record::kX, Record::kY, Record::kZ};
  /// A velocity counts in this fraction of a wire unit for each snapshot.
  static constexpr int kVelocityBits = 4;
  static constexpr uint8_t kMostQuiet = 7;

  bool is_moving() const { return (velocity[0] | velocity[1] | velocity[2]) != 0; }

  static constexpr int16_t to_velocity(int64_t value) {
    if (-INT16_MAX <= value && value <= INT16_MAX) [[likely]]
      return static_cast<int16_t>(value);
    return value < 0 ? -INT16_MAX : INT16_MAX;
  }

  Record record;
  std::array<int16_t, 3> velocity{};
  /// The snapshots since x and y were last corrected.
  std::array<uint8_t, 2> quiet{};
};

}  // namespace hordewire
