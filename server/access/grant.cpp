#include "server/access/grant.h"

#include <fmt/format.h>

#include "base/text.h"

namespace hordewire {
namespace {

Fault denied(std::string field, std::string message) {
  return {FaultCode::kDenied, std::move(field), std::move(message)};
}

/// Holds a player to its own target and its token's speed.
MaybeFault restrain(const Grant& player, v1::MoveTarget& move) {
  if (move.id() != player.target)
    return denied("id", "a player may move only its own target, " + in_quotes(player.target));
  if (const auto most = player.max_speed)
    move.set_max_speed(move.has_max_speed() ? std::min(move.max_speed(), *most) : *most);
  return {};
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
  if (command.number() == v1::Command::kMoveTargetFieldNumber && !may_move)
    return denied("", "the token's move is false");
  if (is_backend() || info_of(command).also() == role) return {};
  return denied("", fmt::format("a {} may not send {}", role_name(role), command.name()));
}

MaybeFault Grant::authorize(v1::Request& request) const {
  for (int i = 0; i < request.commands_size(); ++i) {
    v1::Command& command = *request.mutable_commands(i);
    MaybeFault fault = check_command(*field_of(command));
    if (!fault && is_player() && command.has_move_target())
      fault = restrain(*this, *command.mutable_move_target());
    if (fault) return fault->within(field_of(command)->name()).within("commands", i);
  }
  return {};
}

}  // namespace hordewire
