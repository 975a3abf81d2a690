#pragma once

#include <atomic>
#include <functional>
#include <memory>

#include "base/result.h"

namespace hordewire {

/// What the process may still take. Work sets its share aside before it begins, so that many things
/// at once cannot each count on the same free memory. Copies share one account, from any thread.
class MemoryBudget {
 public:
  /// The memory stays set aside until the last copy of this is gone.
  using Hold = std::shared_ptr<const void>;

  /// A budget that is made this way refuses nothing.
  MemoryBudget() = default;
  MemoryBudget(size_t limit, std::function<size_t()> resident);

  Result<Hold> reserve(size_t bytes) const;
  /// Sets aside what a room may come to hold, whether or not it does yet. The sum of such promises
  /// counts in place of what the process holds, if it is more.
  Hold promise(size_t bytes) const;

 private:
  struct Account {
    size_t limit = 0;
    std::function<size_t()> resident;
    std::atomic<size_t> reserved = 0;
    std::atomic<size_t> promised = 0;
  };

  Hold add_to(std::atomic<size_t>& sum, size_t bytes) const;

  std::shared_ptr<Account> account_;
};

}  // namespace hordewire
