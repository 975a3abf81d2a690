#pragma once

#include <algorithm>

#include "base/time.h"

namespace hordewire {

/// Lets through `per_second` on average, and two seconds' worth at once.
class RateLimit {
 public:
  explicit RateLimit(int per_second) : interval_(Duration(std::chrono::seconds(1)) / per_second) {}

  bool take(Instant now) {
    const Instant paid_at = std::max(paid_at_, now) + interval_;
    if (paid_at > now + kBurst) return false;
    paid_at_ = paid_at;
    return true;
  }
  /// Charges for something that was let through and turned out to be as much work as `count`.
  void take_more(Instant now, size_t count) {
    paid_at_ = std::max(paid_at_, now) + interval_ * count;
  }
  bool is_spent(Instant now) const { return paid_at_ >= now + kBurst; }
  /// Whether the limit is as it was when new, and so need not be kept.
  bool is_rested(Instant now) const { return paid_at_ <= now; }

 private:
  static constexpr auto kBurst = std::chrono::seconds(2);

  Duration interval_;
  Instant paid_at_;
};

}  // namespace hordewire
