#include "server/room/inbox.h"

#include <utility>

namespace hordewire {

void Inbox::add(Submission submission, ReplyHandler done) {
  v1::Request& request = submission.request;
  // One with an id must be remembered as itself.
  if (request.commands_size() != 1 || !request.commands(0).has_move_target() ||
      !request.request_id().empty()) {
    moves_.clear();
  } else {
    v1::MoveTarget& move = *request.mutable_commands(0)->mutable_move_target();
    size_t& place = moves_.try_emplace(move.id(), items_.size()).first->second;
    Request* earlier = place < items_.size() ? &std::get<Request>(items_[place]) : nullptr;
    // Another subject may be held to another speed.
    if (earlier && earlier->submission.subject == submission.subject) {
      const v1::MoveTarget& old = earlier->submission.request.commands(0).move_target();
      if (old.has_facing_deg() && !move.has_facing_deg()) move.set_facing_deg(old.facing_deg());
      earlier->submission = std::move(submission);
      return earlier->handlers.push_back(std::move(done));
    }
    place = items_.size();
  }
  items_.emplace_back(Request{std::move(submission), {std::move(done)}});
}

std::vector<Inbox::Item> Inbox::take() {
  moves_.clear();
  return std::exchange(items_, {});
}

}  // namespace hordewire
