#include "server/room/memory_budget.h"

#include <fmt/format.h>

#include "base/limits.h"

namespace hordewire {

MemoryBudget::MemoryBudget(size_t limit, std::function<size_t()> resident)
    : account_(std::make_shared<Account>()) {
  account_->limit = limit;
  account_->promised = resident();
  account_->resident = std::move(resident);
}

MemoryBudget::Hold MemoryBudget::add_to(std::atomic<size_t>& sum, size_t bytes) const {
  sum += bytes;
  return {account_.get(), [account = account_, &sum, bytes](const void*) { sum -= bytes; }};
}

Result<MemoryBudget::Hold> MemoryBudget::reserve(size_t bytes) const {
  if (bytes == 0 || !account_) return Hold();
  Hold hold = add_to(account_->reserved, bytes);
  const size_t held = std::max(account_->resident(), account_->promised.load());
  if (held + account_->reserved <= account_->limit) return hold;
  return Fault{FaultCode::kUnavailable, "",
               fmt::format("the server has too little memory left: the limit is {} MiB",
                           account_->limit / kMiB)};
}

MemoryBudget::Hold MemoryBudget::promise(size_t bytes) const {
  return account_ ? add_to(account_->promised, bytes) : Hold();
}

}  // namespace hordewire
