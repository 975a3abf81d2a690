#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "base/workers.h"

namespace hordewire {

/// A stable radix sort that keeps its buffers from one call to the next.
class KeySorter {
 public:
  /// Sorts `keys`, which are below `1 << bits`, and says in `order` where each came from.
  void sort(std::span<uint32_t> keys, int bits, uint32_t* order, Workers& workers);

 private:
  /// Splits by the top bits into pieces that fit the cache, and returns where each begins.
  std::vector<uint32_t> partition(std::span<const uint32_t> keys, int shift, int top_bits,
                                  Workers& workers);

  std::vector<uint64_t> items_;  // A key above the index that it came from.
  std::vector<std::vector<uint64_t>> spare_;
  std::vector<uint32_t> counts_;
};

}  // namespace hordewire
