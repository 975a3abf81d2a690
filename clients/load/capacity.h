#pragma once

#include <algorithm>
#include <optional>

namespace hordewire {

/// Looks for the largest count that passes: it doubles until one fails, or halves until one passes,
/// and then splits the difference.
class CapacitySearch {
 public:
  static constexpr int kMostRuns = 16;

  CapacitySearch(size_t first, size_t most)
      : next_(std::clamp<size_t>(first, 1, most)), most_(most) {}

  /// Returns the next count to try, or nothing once the answer is known to within a tenth.
  std::optional<size_t> next() const { return runs_ < kMostRuns ? next_ : std::nullopt; }
  void record(bool passed) {
    ++runs_;
    (passed ? passing_ : failing_) = *next_;
    const size_t count = failing_ == 0 ? std::min(2 * passing_, most_) : (passing_ + failing_) / 2;
    next_ = count > passing_ && (failing_ == 0 || 10 * (failing_ - passing_) > passing_)
                ? std::optional(count)
                : std::nullopt;
  }
  /// Returns the highest count that has passed, or 0.
  size_t best() const { return passing_; }

 private:
  std::optional<size_t> next_;
  size_t most_;
  size_t passing_ = 0;
  size_t failing_ = 0;
  int runs_ = 0;
};

}  // namespace hordewire
