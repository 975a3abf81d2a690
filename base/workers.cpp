#include "base/workers.h"

#include <algorithm>
#include <utility>

namespace hordewire {
namespace {

/// With fewer ranges than this, waking a helper costs more than it saves.
constexpr size_t kMinSharedRanges = 4;

}  // namespace

void Workers::for_ranges(size_t items, const std::function<void(Range)>& work, size_t size) {
  const bool shared = threads_ > 1 && range_count(items, size) >= kMinSharedRanges;
  while (shared && helpers_.size() + 1 < threads_) {
    helpers_.emplace_back(
        [this, worker = helpers_.size() + 1](const std::stop_token& stop) { help(stop, worker); });
  }
  std::unique_lock lock(mutex_);
  work_ = &work;
  items_ = items;
  size_ = size;
  next_ = 0;
  if (shared) ++pass_;
  lock.unlock();
  if (shared) started_.notify_all();
  drain(work, 0);
  lock.lock();
  // A helper that wakes after this finds no work, so a late one never holds the pass up.
  work_ = nullptr;
  finished_.wait(lock, [&] { return busy_ == 0; });
  if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
}

void Workers::help(const std::stop_token& stop, size_t worker) {
  uint64_t seen = 0;
  std::unique_lock lock(mutex_);
  while (started_.wait(lock, stop, [&] { return work_ && pass_ != seen; })) {
    seen = pass_;
    ++busy_;
    const auto& work = *work_;
    lock.unlock();
    drain(work, worker);
    lock.lock();
    if (--busy_ == 0) finished_.notify_one();
  }
}

// Ranges are claimed in long runs at first, since each fetches ahead for the one after it, and then
// in ever shorter ones, so that the threads end together.
void Workers::drain(const std::function<void(Range)>& work, size_t worker) try {
  const size_t ranges = range_count(items_, size_);
  for (size_t number = next_; number < ranges;) {
    const size_t end = number + 1 + (ranges - number) / (4 * threads_);
    if (!next_.compare_exchange_weak(number, end)) continue;
    for (; number < end; ++number) {
      work({number * size_, std::min(items_, (number + 1) * size_), number, worker});
    }
  }
} catch (...) {
  const std::lock_guard lock(mutex_);
  failure_ = std::current_exception();
}

}  // namespace hordewire
