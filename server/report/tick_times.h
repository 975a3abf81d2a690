#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "base/time.h"

namespace hordewire {

/// How long each tick of a run took, in seconds.
class TickTimes {
 public:
  void time(auto tick) {
    const Instant start = Clock::now();
    tick();
    seconds_.push_back(to_seconds(Clock::now() - start));
  }

  /// Returns zero for a run with no ticks.
  double quantile(double share) const { return quantile_of(seconds_, share); }
  /// Counts only the second half of the run, when the crowd has gathered.
  double settled_quantile(double share) const {
    return quantile_of(std::span(seconds_).subspan(seconds_.size() / 2), share);
  }

  static double quantile_of(std::span<const double> values, double share) {
    if (values.empty()) return 0;
    std::vector<double> copy(values.begin(), values.end());
    const auto at =
        copy.begin() + static_cast<ptrdiff_t>(share * static_cast<double>(copy.size() - 1));
    std::ranges::nth_element(copy, at);
    return *at;
  }

 private:
  std::vector<double> seconds_;
};

}  // namespace hordewire
