#pragma once

#include <cstdint>

#include "base/time.h"

namespace hordewire {

/// When a room's ticks are due. Deadlines count from the start, so lateness never adds up.
class TickSchedule {
 public:
  static constexpr uint64_t kMaxCatchUp = 5;

  TickSchedule(Instant start, uint32_t hz) : start_(start), hz_(hz) {}

  Instant deadline() const {
    const uint64_t tick = passed_ + 1;
    return start_ + std::chrono::seconds(tick / hz_) +
           std::chrono::nanoseconds((tick % hz_ * kNanos + hz_ - 1) / hz_);
  }

  /// Whether a tick is due, which then counts as run. All but the last few of a backlog are
  /// dropped: a room never takes a longer step, and never races to make up a stall.
  bool take(Instant now) {
    if (now < deadline()) return false;
    const auto elapsed = static_cast<uint64_t>(std::chrono::nanoseconds(now - start_).count());
    const uint64_t due = elapsed / kNanos * hz_ + elapsed % kNanos * hz_ / kNanos - passed_;
    const uint64_t skipped = due > kMaxCatchUp ? due - kMaxCatchUp : 0;
    dropped_ += skipped;
    passed_ += skipped + 1;
    return true;
  }

  uint64_t dropped() const { return dropped_; }

 private:
  static constexpr uint64_t kNanos = 1'000'000'000;

  Instant start_;
  uint64_t hz_;
  uint64_t passed_ = 0;
  uint64_t dropped_ = 0;
};

}  // namespace hordewire
