#pragma once

#include <condition_variable>
#include <mutex>
#include <thread>
#include <vector>

#include "base/parallel_for.h"

namespace hordewire {

/// The default `ParallelFor`: the calling thread, and helpers that start when first needed. Idle
/// helpers block, since spinning is many times slower than one thread when the cores are shared.
/// It serves one caller at a time.
class ThreadPool final : public ParallelFor {
 public:
  explicit ThreadPool(size_t threads) : threads_(threads) {}

  size_t threads() const override { return threads_; }
  void run(size_t count, const std::function<void(size_t)>& task) override;

 private:
  void help(const std::stop_token& stop);
  void take_tasks(std::unique_lock<std::mutex>& lock);

  size_t threads_;
  std::mutex mutex_;
  std::condition_variable_any started_;
  std::condition_variable finished_;
  const std::function<void(size_t)>* task_ = nullptr;
  size_t count_ = 0;
  size_t taken_ = 0;
  size_t running_ = 0;
  std::vector<std::jthread> helpers_;
};

}  // namespace hordewire
