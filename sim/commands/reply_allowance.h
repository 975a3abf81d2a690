#pragma once

#include <fmt/format.h>

#include <functional>

#include "base/limits.h"
#include "base/result.h"

namespace hordewire {

/// What the reply to one request may still hold. Each command asks once it knows how much it has
/// found, and before it describes any of that.
class ReplyAllowance {
 public:
  /// Sets so many bytes aside for as long as the reply lives, or refuses.
  using Reserve = std::function<MaybeFault(size_t bytes)>;

  explicit ReplyAllowance(Reserve reserve = {}) : reserve_(std::move(reserve)) {}

  /// A record is an agent, a target, an obstacle or the like. After false, `refusal` says why.
  bool take(size_t records, size_t points = 0) {
    records += points / kPointsInARecord;
    if (refusal_) return false;
    if ((records_ += records) > kMaxRecordsListed) {
      refusal_ = {FaultCode::kLimit, "",
                  fmt::format("too many records listed by one request: the limit is {}",
                              kMaxRecordsListed)};
    } else if ((unreserved_ += records) > kRecordsOnTrust && reserve_) {
      refusal_ = reserve_(kBytesForARecord * std::exchange(unreserved_, 0));
    }
    return !refusal_;
  }
  const MaybeFault& refusal() const { return refusal_; }

  /// How many of these may be listed. A despawn is never refused: short of memory, it lists few.
  size_t take_removed(size_t agents) {
    agents = std::min(agents, kMaxRemovedListed - removed_);
    if (removed_ + agents > kRecordsOnTrust && reserve_ && reserve_(kBytesForARecord * agents))
      agents = kRecordsOnTrust - std::min(removed_, kRecordsOnTrust);
    removed_ += agents;
    return agents;
  }

 private:
  static constexpr size_t kPointsInARecord = 4;
  /// A record takes this much as a message, and again as text that is still growing.
  static constexpr size_t kBytesForARecord = 768;
  /// This many records need no memory to be set aside, so that a full server still answers a shot.
  static constexpr size_t kRecordsOnTrust = 256;

  Reserve reserve_;
  size_t records_ = 0;
  size_t unreserved_ = 0;
  size_t removed_ = 0;
  MaybeFault refusal_;
};

}  // namespace hordewire
