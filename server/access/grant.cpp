#include "server/access/grant.h"

#include <fmt/format.h>

#include "proto/base/text.h"

namespace hordewire {
namespace {

Fault denied(std::string field, std::string message) {
  return {FaultCode::kDenied, std::move(field), std::move(message)};
}

}  // namespace

size_t Grant::request_limit_bytes() const {
  if (is_backend()) return kMaxRequestBytes;
  return role == v1::ROLE_DESIGNER ? kMaxDesignerRequestBytes : kMaxGuestRequestBytes;
}

MaybeFault Grant::check_time(double unix_time) const {
  if (unix_time < expires_at) return {};
  return Fault{FaultCode::kUnauthenticated, "token", "has expired"};
}

MaybeFault Grant::check_room(std::string_view name) const {
  if (room == kEveryRoom || room == name) return {};
  return denied("room", "the token is for the room " + in_quotes(room));
}

MaybeFault Grant::check_server() const {
  if (is_backend() && room == kEveryRoom) return {};
  return denied("", R"(this needs a backend's token whose room is "*")");
}

MaybeFault Grant::check_command(const Field& command) const {
  if (info_of(command).of_server()) return check_server();
  if (is_backend() || (info_of(command).also() == role && may_move)) return {};
  if (info_of(command).also() == role) return denied("", "the token's move is false");
  return denied("", fmt::format("a {} may not send {}", role_name(role), command.name()));
}

MaybeFault Grant::authorize(v1::Request& request) const {
  for (int i = 0; i < request.commands_size(); ++i) {
    v1::Command& command = *request.mutable_commands(i);
    MaybeFault fault = check_command(*field_of(command));
    if (!fault && is_player() && command.move_target().id() != target) {
      fault = denied("id", "a player may move only its own target, " + in_quotes(target));
    }
    if (fault) return fault->within(field_of(command)->name()).within("commands", i);
    if (!is_player() || !max_speed) continue;
    v1::MoveTarget& move = *command.mutable_move_target();
    move.set_max_speed(move.has_max_speed() ? std::min(move.max_speed(), *max_speed) : *max_speed);
  }
  return {};
}

}  // namespace hordewire
