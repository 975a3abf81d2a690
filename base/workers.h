#pragma once

#include <functional>
#include <memory>

#include "base/parallel_for.h"

namespace hordewire {

/// A run of items, such as agents. All but the last of a pass hold a whole number of the widest
/// vectors.
struct Range {
  size_t begin = 0;
  size_t end = 0;
  /// The range's place among those of the pass, which does not depend on the number of threads.
  size_t number = 0;
  /// No two ranges with the same worker run at once, so this may index scratch memory. Which ranges
  /// a worker gets varies from run to run.
  size_t worker = 0;
};

/// Splits a pass into ranges, and shares them out over a `ParallelFor`.
class Workers {
 public:
  static constexpr size_t kRangeSize = 4096;

  /// Uses the threads of `host`, which must outlive this. With no host it has a pool of `threads`.
  explicit Workers(size_t threads, ParallelFor* host = nullptr);

  size_t threads() const { return threads_; }
  static size_t range_count(size_t items, size_t size = kRangeSize) {
    return (items + size - 1) / size;
  }
  /// Covers 0 to `items` with ranges of `size`, and returns when all are done. It then throws
  /// what `work` threw, on whichever thread.
  void for_ranges(size_t items, const std::function<void(Range)>& work, size_t size = kRangeSize);

 private:
  std::unique_ptr<ParallelFor> own_pool_;
  ParallelFor& host_;
  size_t threads_;
};

}  // namespace hordewire
