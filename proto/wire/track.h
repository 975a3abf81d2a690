#pragma once

// Dead reckoning. Both ends of the stream run this same integer arithmetic, so the server knows
// where every client has an agent, and sends a correction only when that is too far off.

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdlib>
#include <memory_resource>
#include <vector>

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

/// Returns the short way from one facing to another, from -128 to 127.
constexpr int32_t turn_between(uint32_t from, uint32_t to) {
  return static_cast<int32_t>((to - from + 128) % 256) - 128;
}

/// Returns the direction of a vector that is not zero, in 256ths of a turn, to within one.
constexpr uint8_t heading_of(int32_t x, int32_t y) {
  const uint32_t across = x < 0 ? -x : x;
  const uint32_t up = y < 0 ? -y : y;
  const uint32_t slope = 256 * std::min(across, up) / std::max(across, up);
  uint32_t angle = (slope * (11'008 - 11 * slope) + 32'768) >> 16;
  angle = up > across ? 64 - angle : angle;
  angle = x < 0 ? 128 - angle : angle;
  return static_cast<uint8_t>(y < 0 ? 256 - angle : angle);
}

/// What every client holds of one agent or target.
struct Track {
  static constexpr std::array kAxes{Record::kX, Record::kY, Record::kZ};
  /// A velocity counts in this fraction of a wire unit for each snapshot.
  static constexpr int kVelocityBits = 4;
  static constexpr uint8_t kMostQuiet = 7;
  /// The 64ths of a correction that go into the velocity, by the snapshots since the last one. An
  /// error that took long to build up means that the velocity was nearly right.
  static constexpr std::array<int32_t, kMostQuiet + 1> kGains{0, 32, 24, 18, 14, 10, 7, 4};
  static constexpr int32_t kHeightGain = 24;

  /// The snapshots that one step spans.
  struct Span {
    static constexpr Span ending_at(uint64_t sequence, uint32_t age) {
      const auto from = static_cast<int32_t>((sequence - age) % (1 << kVelocityBits));
      return {from, from + static_cast<int32_t>(std::min(age, 255U))};
    }
    int32_t from = 0;
    int32_t to = 0;
  };

  bool is_moving() const { return (velocity[0] | velocity[1] | velocity[2]) != 0; }

  /// The sequence decides in which snapshots a fraction of a unit adds up to a whole one, so that
  /// positions need no fraction.
  void advance(Span span) {
    const bool moves = is_moving();
#pragma GCC unroll 3
    for (size_t axis = 0; axis < kAxes.size(); ++axis) {
      const int32_t speed = velocity[axis];
      int32_t& value = record.values[kAxes[axis]];
      value = wrapped(int64_t{value} + (speed * span.to >> kVelocityBits) -
                      (speed * span.from >> kVelocityBits));
    }
    for (uint8_t& count : quiet) count = std::min<uint8_t>(count * (moves ? 1 : 0) + 1, kMostQuiet);
    turn((turn_between(record.values[Record::kFacing], heading) + 2) >> 2 & -int{has_heading});
  }

  /// Moves the track by so many steps along x and y. A count of 0 changes nothing.
  void correct(int32_t x, int32_t y, const Tolerance& tolerance) {
    shift(0, x, tolerance.step, kGains[quiet[0]]);
    shift(1, y, tolerance.step, kGains[quiet[1]]);
    quiet[0] *= x == 0 ? 1 : 0;
    quiet[1] *= y == 0 ? 1 : 0;
    aim(tolerance);
  }
  void climb(int32_t steps, const Tolerance& tolerance) {
    shift(2, steps, tolerance.step, kHeightGain);
  }
  void shift(size_t axis, int64_t steps, int32_t step, int32_t gain) {
    int32_t& value = record.values[kAxes[axis]];
    value = wrapped(value + steps * step);
    velocity[axis] = to_velocity(velocity[axis] + steps * ((step * gain + 2) / 4));
  }

  /// A track turns to face the way that it goes, if it goes fast enough for that to mean something.
  void aim(const Tolerance& tolerance) {
    const int64_t x = velocity[0];
    const int64_t y = velocity[1];
    const int64_t least = int64_t{2} * tolerance.bound << kVelocityBits;
    has_heading = least > 0 && x * x + y * y >= least * least;
    heading = has_heading ? heading_of(velocity[0], velocity[1]) : 0;
  }

  void turn(int64_t by) {
    record.values[Record::kFacing] = static_cast<uint8_t>(record.values[Record::kFacing] + by);
  }

  void stop() {
    velocity = {};
    has_heading = false;
  }

  static constexpr int16_t to_velocity(int64_t value) {
    return static_cast<int16_t>(std::clamp<int64_t>(value, -INT16_MAX, INT16_MAX));
  }

  Record record;
  std::array<int16_t, 3> velocity{};
  /// The snapshots since x and y were last corrected.
  std::array<uint8_t, 2> quiet{};
  /// These two follow from the velocity.
  uint8_t heading = 0;
  bool has_heading = false;
  /// Only the server counts these: for how many snapshots the agent itself has not moved, and has
  /// kept its height.
  uint8_t still = 0;
  uint8_t level = 0;
};

/// A chunk's tracks are in ascending order of id.
using Tracks = std::pmr::vector<Track>;

}  // namespace hordewire
