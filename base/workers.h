#pragma once

#include <atomic>
#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace hordewire {

/// A run of agents. All but the last of a pass are a whole number of the widest vectors.
struct Range {
  size_t begin = 0;
  size_t end = 0;
  /// Its place among the pass's ranges, which does not depend on the number of threads.
  size_t number = 0;
  /// Which thread runs it, for results whose sum does not depend on order.
  size_t worker = 0;
};

/// Splits a pass over the calling thread and its helpers. Idle helpers block: spinning is many
/// times slower than one thread when the cores are shared. They start when first needed.
class Workers {
 public:
  static constexpr size_t kRangeSize = 4096;

  explicit Workers(size_t threads) : threads_(threads) {}
  Workers(const Workers&) = delete;
  Workers& operator=(const Workers&) = delete;

  size_t threads() const { return threads_; }
  static size_t range_count(size_t items, size_t size = kRangeSize) {
    return (items + size - 1) / size;
  }
  /// Covers 0 to `items` with ranges of `size`, and returns when all are done. It then throws
  /// what `work` threw, on whichever thread.
  void for_ranges(size_t items, const std::function<void(Range)>& work, size_t size = kRangeSize);

 private:
  void help(const std::stop_token& stop, size_t worker);
  void drain(const std::function<void(Range)>& work, size_t worker);

  size_t threads_;
  std::mutex mutex_;
  std::condition_variable_any started_;
  std::condition_variable finished_;
  const std::function<void(Range)>* work_ = nullptr;
  size_t items_ = 0;
  size_t size_ = 0;
  uint64_t pass_ = 0;
  size_t busy_ = 0;
  std::exception_ptr failure_;
  std::atomic<size_t> next_ = 0;
  std::vector<std::jthread> helpers_;
};

}  // namespace hordewire
