#pragma once

#include <fmt/format.h>

#include <atomic>
#include <functional>
#include <memory>

#include "proto/base/limits.h"
#include "proto/base/result.h"

namespace hordewire {

/// What the process may still take. Work sets its share aside before it begins, so that many things
/// at once cannot each count on the same free memory. Copies share one account, from any thread.
class MemoryBudget {
 public:
  /// The memory stays set aside until the last copy of this is gone.
  using Hold = std::shared_ptr<const void>;

  /// It refuses nothing.
  MemoryBudget() = default;
  MemoryBudget(size_t limit, std::function<size_t()> resident)
      : account_(std::make_shared<Account>(limit, std::move(resident))) {}

  Result<Hold> reserve(size_t bytes) const {
    if (bytes == 0 || !account_) return Hold();
    const size_t reserved = account_->reserved += bytes;
    Hold hold(account_.get(),
              [account = account_, bytes](const void*) { account->reserved -= bytes; });
    if (account_->resident() + reserved <= account_->limit) return hold;
    return Fault{FaultCode::kUnavailable, "",
                 fmt::format("the server has too little memory left: the limit is {} MiB",
                             account_->limit / kMiB)};
  }

 private:
  struct Account {
    Account(size_t most, std::function<size_t()> measure)
        : limit(most), resident(std::move(measure)) {}
    size_t limit;
    std::function<size_t()> resident;
    std::atomic<size_t> reserved = 0;
  };

  std::shared_ptr<Account> account_;
};

}  // namespace hordewire
