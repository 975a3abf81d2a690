#pragma once

#include <array>
#include <cstdint>

#include "proto/wire/track.h"

namespace hordewire {

/// A time between snapshots, by both of a room's clocks.
struct ShownTime {
  uint64_t time_us = 0;
  double tick = 0;
};

/// How far apart a room's snapshots are.
struct Cadence {
  int32_t interval_us = 66'667;
  uint32_t ticks = 2;
};

/// The interpolation buffer of one agent or target: where it was in its last few snapshots,
/// smoothed so that corrections do not show.
class Trail {
 public:
  /// A pose is in the wire's units.
  struct Pose {
    float x = 0;
    float y = 0;
    float facing = 0;
    float z = 0;
  };
  /// What the samples of one chunk and snapshot have in common.
  struct Source {
    Stamp stamp;
    Cadence cadence;
    /// The tolerance of the tracks. A sample is smoothed by at most half of it.
    int32_t bound = 0;
    /// The tracks come from a plain block, and so their velocities mean nothing.
    bool is_plain = false;
    /// The moment that was last drawn.
    ShownTime shown;
  };

  /// Requires a later time than the last.
  void add(const Track& track, const Source& source);
  /// Past its newest sample it coasts for a few snapshots, since its chunk is late. Requires a
  /// sample.
  Pose at(ShownTime time, Cadence cadence) const;
  /// How far the newest sample may be from the truth, on each axis.
  int32_t bound() const { return bound_; }

 private:
  static constexpr uint8_t kSamples = 6;
  struct Point {
    float x = 0;
    float y = 0;
    float z = 0;
  };
  /// The times wrap round, and are only ever subtracted.
  struct Sample {
    Point point;
    uint32_t time_us = 0;
    /// This counts in 65,536ths of a turn.
    uint16_t facing = 0;
    uint8_t jumps = 0;
  };

  size_t slot(size_t age) const { return newest_ + (age > newest_ ? kSamples : 0) - age; }
  const Sample& back(size_t age) const { return samples_[slot(age)]; }
  void push(const Sample& sample, const Source& source);
  Pose unfaded_at(ShownTime time, Cadence cadence) const;
  /// Returns how much of `offset_` is left.
  float offset_share(ShownTime time, Cadence cadence) const;

  uint8_t newest_ = 0;
  uint8_t count_ = 0;
  uint16_t bound_ = 0;
  uint32_t tick_ = 0;
  /// The velocity is for each snapshot.
  Point velocity_;
  /// The sample before the newest, as it was before it was smoothed.
  Point unsmoothed_;
  uint16_t unsmoothed_facing_ = 0;
  /// When late news changes what has already been drawn, the difference is kept here and fades.
  bool has_offset_ = false;
  uint32_t offset_time_us_ = 0;
  Point offset_;
  std::array<Sample, kSamples> samples_;
};

}  // namespace hordewire
