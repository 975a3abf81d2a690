#pragma once

#include <google/protobuf/arena.h>

#include <functional>
#include <memory>
#include <vector>

#include "hordewire/v1/commands.pb.h"
#include "server/room/memory_budget.h"

namespace hordewire {

/// A blank reply in an arena of its own. However many results it gets, the room allocates only a
/// few blocks for them, and the sockets' thread frees only those.
inline std::shared_ptr<v1::Reply> make_reply() {
  const auto arena = std::make_shared<google::protobuf::Arena>();
  return {arena, v1::Reply::default_instance().New(arena.get())};
}

/// A finished reply, which goes from thread to thread and to many handlers without being copied.
class SharedReply {
 public:
  using Holds = std::vector<MemoryBudget::Hold>;

  SharedReply(std::shared_ptr<v1::Reply> reply, Holds holds = {})
      : reply_(std::move(reply)), bytes_(reply_->ByteSizeLong()), holds_(std::move(holds)) {}
  SharedReply(v1::Reply reply) : SharedReply(std::make_shared<v1::Reply>(std::move(reply))) {}

  operator const v1::Reply&() const { return *reply_; }
  const v1::Reply* operator->() const { return reply_.get(); }
  /// Returns the size of the reply when serialised.
  size_t bytes() const { return bytes_; }
  /// The memory that is set aside for it and for its text.
  const Holds& holds() const { return holds_; }

 private:
  std::shared_ptr<const v1::Reply> reply_;
  size_t bytes_;
  Holds holds_;
};

using ReplyHandler = std::function<void(const SharedReply&)>;

}  // namespace hordewire
