#pragma once

#include <algorithm>
#include <optional>
#include <utility>

#include "base/assert.h"
#include "base/time.h"

namespace hordewire {

/// The interpolation clock. It chooses the moment to draw: about two snapshots behind the newest,
/// so that there is one to move towards even when one is lost. It runs a little fast or slow to
/// stay there, and never back. The room's times are in seconds since it was created.
class PlaybackClock {
 public:
  explicit PlaybackClock(double interval = 0) : interval_(interval) {}

  void note_snapshot(Instant now, double time) {
    constexpr double kDriftShare = 0.02;
    constexpr double kJitterShare = 0.05;
    // The least delayed says most about the room's clock. The others only wear the estimate down.
    const double offset = time - seconds(now);
    const double late = std::clamp(offset_.value_or(offset) - offset, 0.0, 2 * interval_);
    offset_ = std::max(offset_.value_or(offset) - kDriftShare * late, offset);
    jitter_ += (late - jitter_) * kJitterShare;
    newest_ = time;
  }

  bool has_snapshot() const { return offset_.has_value(); }

  /// Returns the room's time, as if the quickest snapshots took no time to come. Requires a
  /// snapshot.
  double room_time(Instant now) const {
    HORDEWIRE_REQUIRE(offset_.has_value());
    return seconds(now) + *offset_;
  }

  double advance(Instant now) {
    constexpr double kMostSlew = 0.1;
    constexpr double kJumpAtSeconds = 0.15;
    if (!offset_) return 0;
    const double elapsed = to_seconds(now - std::exchange(advanced_at_, now));
    const double wanted = room_time(now) - 2 * interval_ - std::min(2 * jitter_, 2 * interval_);
    const double error = wanted - (shown_ + elapsed);
    const bool jumps = !std::exchange(started_, true) || std::abs(error) > kJumpAtSeconds;
    const double next =
        jumps ? wanted
              : shown_ + elapsed + std::clamp(error, -kMostSlew * elapsed, kMostSlew * elapsed);
    return shown_ = std::max(shown_, std::min(next, newest_));
  }

 private:
  static double seconds(Instant time) { return to_seconds(time.time_since_epoch()); }

  double interval_;
  std::optional<double> offset_;
  double jitter_ = 0;
  double newest_ = 0;
  bool started_ = false;
  double shown_ = 0;
  Instant advanced_at_;
};

}  // namespace hordewire
