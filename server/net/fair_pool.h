#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <list>
#include <map>
#include <mutex>
#include <string>
#include <thread>

namespace hordewire {

/// Runs each owner's tasks in order, and different owners' side by side, so that none waits for
/// another's. Its threads come and go as they are needed, and give way to those of rooms and
/// sockets.
class FairPool {
 public:
  explicit FairPool(size_t most_threads) : most_threads_(most_threads) {}
  FairPool(const FairPool&) = delete;
  FairPool& operator=(const FairPool&) = delete;
  ~FairPool() { join(); }

  void run(const std::string& owner, std::function<void()> task);
  /// Waits for all that has been queued. Nothing runs after it.
  void join();

 private:
  using Queues = std::map<std::string, std::deque<std::function<void()>>>;

  void work();

  const size_t most_threads_;
  std::mutex mutex_;
  std::condition_variable changed_;
  /// There is a queue for each owner that has a task running or waiting.
  Queues queues_;
  /// The owners that have no task running, in the order of their turns.
  std::deque<Queues::iterator> ready_;
  std::list<std::thread> threads_;
  /// The last to have ended for want of work. The next to do so joins it.
  std::thread retired_;
  bool joining_ = false;
};

}  // namespace hordewire
