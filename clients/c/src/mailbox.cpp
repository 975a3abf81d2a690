#include "clients/c/src/mailbox.h"

#include "clients/c/src/last_error.h"
#include "proto/schema/call.h"

namespace hordewire::capi {

int64_t Mailbox::expect(std::string command) {
  awaited_[tickets_ + 1] = std::move(command);
  return ++tickets_;
}

void Mailbox::deliver(int64_t ticket, const v1::Reply& reply) {
  const auto found = awaited_.find(ticket);
  if (found == awaited_.end()) return;
  delivered_.push_back({ticket, reply.has_error() ? result_of(to_fault(reply.error()).code) : HW_OK,
                        reply_to_json(found->second, reply)});
  awaited_.erase(found);
}

void Mailbox::abandon(const std::string& why) {
  while (!awaited_.empty()) {
    deliver(awaited_.begin()->first, error_reply({FaultCode::kUnavailable, "", why}));
    delivered_.back().result = HW_ERROR_INTERNAL;
  }
}

void Mailbox::publish() {
  replies_.clear();
  published_.clear();
  published_.swap(delivered_);
  for (const auto& [ticket, result, json] : published_)
    replies_.push_back({json.c_str(), ticket, result, static_cast<uint32_t>(json.size())});
}

}  // namespace hordewire::capi
