#include "base/thread_pool.h"

#include "base/assert.h"

namespace hordewire {

void ThreadPool::run(size_t count, const std::function<void(size_t)>& task) {
  while (helpers_.size() + 1 < threads_)
    helpers_.emplace_back([this](const std::stop_token& stop) { help(stop); });

  std::unique_lock lock(mutex_);
  HORDEWIRE_REQUIRE(task_ == nullptr);
  task_ = &task;
  count_ = count;
  taken_ = 0;
  lock.unlock();
  started_.notify_all();
  lock.lock();
  // The caller takes the tasks that no helper has, so a helper that wakes late delays nothing.
  take_tasks(lock);
  finished_.wait(lock, [&] { return running_ == 0; });
  task_ = nullptr;
}

void ThreadPool::help(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (started_.wait(lock, stop, [&] { return taken_ < count_; })) {
    take_tasks(lock);
    if (running_ == 0) finished_.notify_one();
  }
}

void ThreadPool::take_tasks(std::unique_lock<std::mutex>& lock) {
  while (taken_ < count_) {
    const size_t number = taken_++;
    const auto& task = *task_;
    ++running_;
    lock.unlock();
    task(number);
    lock.lock();
    --running_;
  }
}

}  // namespace hordewire
