#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "base/assert.h"
#include "proto/wire/chunk.h"

namespace hordewire {

/// A time between snapshots, by both of a room's clocks.
struct ShownTime {
  uint64_t time_us = 0;
  double tick = 0;
};

/// The interpolation buffer of one agent or target: where it was in its last few snapshots.
class Track {
 public:
  /// A pose is in the wire's units.
  struct Pose {
    float x = 0;
    float y = 0;
    float facing = 0;
    float z = 0;
  };

  /// Requires a later time than the last.
  void add(const Record& record, uint64_t time_us, uint64_t tick) {
    newest_ = (newest_ + 1) % kSamples;
    count_ = std::min<uint8_t>(count_ + 1, kSamples);
    samples_[newest_] = {record.values[Record::kX],
                         record.values[Record::kY],
                         record.values[Record::kZ],
                         static_cast<uint32_t>(time_us),
                         static_cast<uint32_t>(tick),
                         static_cast<uint8_t>(record.values[Record::kFacing]),
                         static_cast<uint8_t>(record.values[Record::kJumps])};
  }

  /// Past its newest sample it goes on as it was going, for at most `coast_ticks`: its chunk has
  /// been lost, or is far and sent less often. Requires a sample.
  Pose at(ShownTime time, double coast_ticks) const {
    HORDEWIRE_ASSERT(count_ > 0);
    const auto since = [&](const Sample& sample) {
      return static_cast<int32_t>(static_cast<uint32_t>(time.time_us) - sample.time_us);
    };
    size_t age = 0;
    while (age + 1 < count_ && since(back(age)) < 0) ++age;
    const Sample& from = back(age);
    if (since(from) <= 0 || count_ == 1) return blend(from, from, 0);
    if (age > 0) {
      const Sample& to = back(age - 1);
      return blend(from, to,
                   static_cast<float>(since(from)) / static_cast<float>(to.time_us - from.time_us));
    }
    const Sample& before = back(1);
    const auto whole = static_cast<uint64_t>(time.tick);
    const double ticks = static_cast<int32_t>(static_cast<uint32_t>(whole) - from.tick) +
                         (time.tick - static_cast<double>(whole));
    if (before.tick == from.tick) return blend(from, from, 0);
    Pose pose =
        blend(from, before,
              -static_cast<float>(std::clamp(ticks, 0.0, coast_ticks) / (from.tick - before.tick)));
    pose.facing = from.facing;
    return pose;
  }

 private:
  static constexpr uint8_t kSamples = 6;
  /// The times wrap round, and are only ever subtracted.
  struct Sample {
    int32_t x = 0;
    int32_t y = 0;
    int32_t z = 0;
    uint32_t time_us = 0;
    uint32_t tick = 0;
    uint8_t facing = 0;
    uint8_t jumps = 0;
  };

  const Sample& back(size_t age) const { return samples_[(newest_ + kSamples - age) % kSamples]; }
  static Pose blend(const Sample& from, const Sample& to, float share) {
    if (from.jumps != to.jumps) share = 0;
    const auto mix = [&](int32_t start, int64_t way) {
      return static_cast<float>(start) + share * static_cast<float>(way);
    };
    return {mix(from.x, int64_t{to.x} - from.x), mix(from.y, int64_t{to.y} - from.y),
            mix(from.facing, static_cast<int8_t>(to.facing - from.facing)),
            mix(from.z, int64_t{to.z} - from.z)};
  }

  std::array<Sample, kSamples> samples_;
  uint8_t newest_ = 0;
  uint8_t count_ = 0;
};

}  // namespace hordewire
