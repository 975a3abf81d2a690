#pragma once

#include <google/protobuf/arena.h>

#include <functional>
#include <memory>

#include "hordewire/v1/commands.pb.h"

namespace hordewire {

/// A blank reply in an arena of its own. However many results it gets, the room allocates only a
/// few blocks for them, and the sockets' thread frees only those.
inline std::shared_ptr<v1::Reply> make_reply() {
  const auto arena = std::make_shared<google::protobuf::Arena>();
  return {arena, google::protobuf::Arena::CreateMessage<v1::Reply>(arena.get())};
}

/// A finished reply, which goes from thread to thread and to many handlers without being copied.
class SharedReply {
 public:
  SharedReply(std::shared_ptr<v1::Reply> reply) : reply_(std::move(reply)) {}
  SharedReply(v1::Reply reply) : reply_(std::make_shared<v1::Reply>(std::move(reply))) {}

  operator const v1::Reply&() const { return *reply_; }
  const v1::Reply* operator->() const { return reply_.get(); }

 private:
  std::shared_ptr<const v1::Reply> reply_;
};

using ReplyHandler = std::function<void(const SharedReply&)>;

}  // namespace hordewire
