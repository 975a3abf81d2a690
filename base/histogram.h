#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <numeric>

namespace hordewire {

/// Durations from 16 µs to half a minute, to within 5%, in a fixed space. It holds as many metres
/// equally well.
struct Histogram {
  static constexpr size_t kBucketsInOctave = 8;
  static constexpr size_t kBuckets = 21 * kBucketsInOctave + 2;

  /// The most seconds that a bucket holds. The last has no bound.
  static double bound(size_t bucket) {
    return 16e-6 * std::exp2(static_cast<double>(bucket) / kBucketsInOctave);
  }

  void add(double seconds) {
    const double place = std::ceil(std::log2(std::max(seconds / bound(0), 1.0)) * kBucketsInOctave);
    ++counts[std::min(static_cast<size_t>(place), kBuckets - 1)];
    sum += seconds;
  }
  /// Adds `other`. A `sign` of -1 takes away an earlier state of the same histogram.
  void add(const Histogram& other, int sign) {
    for (size_t i = 0; i < kBuckets; ++i) counts[i] += sign * other.counts[i];
    sum += sign * other.sum;
  }

  uint64_t count() const { return std::reduce(counts.begin(), counts.end()); }
  /// The middle of the bucket that holds it, or 0 if there is nothing.
  double quantile(double share) const {
    const double rank = std::max(std::ceil(share * static_cast<double>(count())), 1.0);
    double seen = 0;
    for (size_t i = 0; i < kBuckets; ++i) {
      if ((seen += static_cast<double>(counts[i])) >= rank)
        return bound(i) / std::exp2(0.5 / kBucketsInOctave);
    }
    return 0;
  }

  std::array<uint64_t, kBuckets> counts{};
  double sum = 0;
};

}  // namespace hordewire
