#include "server/net/fair_pool.h"

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <utility>

namespace hordewire {

void FairPool::run(const std::string& owner, std::function<void()> task) {
  const std::lock_guard lock(mutex_);
  const auto [queue, is_new] = queues_.try_emplace(owner);
  queue->second.push_back(std::move(task));
  if (!is_new) return;
  ready_.push_back(queue);
  changed_.notify_one();
  if (joining_ || threads_.size() >= std::min(queues_.size(), most_threads_)) return;
  try {
    threads_.emplace_back([this] { work(); });
  } catch (const std::system_error&) {
    if (threads_.empty()) throw;  // Otherwise those that there are will get to it.
  }
}

void FairPool::work() {
  constexpr int kGivingWay = 5;
  constexpr auto kIdleLife = std::chrono::seconds(2);
  setpriority(PRIO_PROCESS, gettid(), getpriority(PRIO_PROCESS, gettid()) + kGivingWay);
  std::unique_lock lock(mutex_);
  while (changed_.wait_for(lock, kIdleLife, [&] { return joining_ || !ready_.empty(); })) {
    if (ready_.empty()) return;
    const Queues::iterator queue = ready_.front();
    ready_.pop_front();
    std::function<void()> task = std::move(queue->second.front());
    queue->second.pop_front();
    lock.unlock();
    std::exchange(task, {})();
    lock.lock();
    queue->second.empty() ? void(queues_.erase(queue)) : ready_.push_back(queue);
  }
  const auto own = std::ranges::find(threads_, std::this_thread::get_id(), &std::thread::get_id);
  std::thread earlier = std::exchange(retired_, std::move(*own));
  threads_.erase(own);
  lock.unlock();
  if (earlier.joinable()) earlier.join();
}

void FairPool::join() {
  std::unique_lock lock(mutex_);
  joining_ = true;
  changed_.notify_all();
  std::list<std::thread> threads = std::exchange(threads_, {});
  if (retired_.joinable()) threads.push_back(std::move(retired_));
  lock.unlock();
  for (std::thread& thread : threads) thread.join();
}

}  // namespace hordewire
