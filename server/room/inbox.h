#pragma once

#include <map>
#include <string>
#include <variant>
#include <vector>

#include "server/room/room_port.h"

namespace hordewire {

/// What has come for a room while it was busy. Of the moves of one target that come with nothing
/// else between them, only the last is applied, and all get its reply.
class Inbox {
 public:
  struct Request {
    Submission submission;
    std::vector<ReplyHandler> handlers;
  };
  struct Presence {
    std::string subject;
    bool joined = false;
    bool watches = false;
  };
  using Item = std::variant<Request, Presence>;

  void add(Submission submission, ReplyHandler done);
  void add(Presence presence) { items_.emplace_back(std::move(presence)); }
  bool empty() const { return items_.empty(); }
  std::vector<Item> take();

 private:
  std::vector<Item> items_;
  /// By target, the places in `items_` of the moves since the last other request.
  std::map<std::string, size_t> moves_;
};

}  // namespace hordewire
