#include "base/workers.h"

#include <algorithm>
#include <atomic>
#include <exception>

#include "base/assert.h"
#include "base/thread_pool.h"

namespace hordewire {
namespace {

/// With fewer ranges than this, waking a helper costs more than it saves.
constexpr size_t kMinSharedRanges = 4;

}  // namespace

Workers::Workers(size_t threads, ParallelFor* host)
    : own_pool_(host ? nullptr : std::make_unique<ThreadPool>(threads)),
      host_(host ? *host : *own_pool_),
      threads_(host_.threads()) {
  HORDEWIRE_REQUIRE(threads_ > 0);
}

void Workers::for_ranges(size_t items, const std::function<void(Range)>& work, size_t size) {
  const size_t ranges = range_count(items, size);
  const auto run = [&](size_t number, size_t worker) {
    work({number * size, std::min(items, (number + 1) * size), number, worker});
  };
  if (threads_ == 1 || ranges < kMinSharedRanges) {
    for (size_t number = 0; number < ranges; ++number) run(number, 0);
    return;
  }

  std::atomic<size_t> next = 0;
  std::atomic_flag has_failed;
  std::exception_ptr failure;
  // Ranges are claimed in long runs at first, since each prefetches for the one after it, and then
  // in ever shorter ones, so that the threads end together.
  host_.run(threads_, [&](size_t worker) {
    try {
      for (size_t number = next; number < ranges;) {
        const size_t end = number + 1 + (ranges - number) / (4 * threads_);
        if (!next.compare_exchange_weak(number, end)) continue;
        for (; number < end; ++number) run(number, worker);
      }
    } catch (...) {
      if (!has_failed.test_and_set()) failure = std::current_exception();
    }
  });
  if (failure) std::rethrow_exception(failure);
}

}  // namespace hordewire
