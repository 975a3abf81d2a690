#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <span>
#include <vector>

#include "base/assert.h"
#include "sim/simd/column.h"

namespace hordewire {

/// Finds a place among sorted keys. Its table grows with their number and not with their range, so
/// an even crowd takes one look, and a scattered one halves what is left.
class KeyIndex {
 public:
  /// `keys` are from 0 to below `limit`, are followed by INT32_MAX, and must outlast this.
  void build(std::span<const int32_t> keys, int32_t limit) {
    HORDEWIRE_ASSERT(std::ranges::is_sorted(keys) && (keys.empty() || keys.back() < limit));
    keys_ = keys.data();
    shift_ = static_cast<int>(std::bit_width(limit / (keys.size() / kSpacing + 1) / 2));
    starts_.assign((limit >> shift_) + 2, static_cast<uint32_t>(keys.size()));
    for (size_t sample = (keys.size() + kSpacing - 1) / kSpacing; sample-- > 0;) {
      starts_[keys[sample * kSpacing] >> shift_] = static_cast<uint32_t>(sample * kSpacing);
    }
    uint32_t next = UINT32_MAX;
    for (size_t i = starts_.size(); i-- > 0;) starts_[i] = next = std::min(next, starts_[i]);
  }

  /// An index a little before that of `key` in an even crowd, found without reading any key.
  size_t guess(int32_t key) const { return std::max(starts_[key >> shift_], kSpacing) - kSpacing; }

  /// The first index whose key is at least `key`, which is from 0 to the limit.
  size_t find(int32_t key) const {
    size_t low = guess(key);
    for (size_t count = starts_[(key >> shift_) + 1] - low; count > kAtOnce; count -= count / 2) {
      low += count / 2 & (0 - static_cast<size_t>(keys_[low + count / 2] < key));
    }
    int32_t below = 0;  // A loop of fixed length compiles to a few vector comparisons.
#pragma GCC unroll 6
    for (size_t i = 0; i < kAtOnce; ++i) below += keys_[low + i] < key ? 1 : 0;
    return low + below;
  }

 private:
  /// The table is made from one key in so many.
  static constexpr uint32_t kSpacing = 8;
  static constexpr size_t kAtOnce = 24;
  static_assert(kAtOnce <= Words::kBackPadding);

  const int32_t* keys_ = nullptr;
  int shift_ = 0;
  /// For each value of a key's top bits, the first sampled index that has those or higher.
  std::vector<uint32_t> starts_;
};

}  // namespace hordewire
