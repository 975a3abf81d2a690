#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "proto/schema/reflect.h"
#include "proto/wire/protocol.h"

namespace hordewire {

/// What a token lets its bearer do.
struct Grant {
  /// What every client has on a server with no key.
  static Grant open() { return {"local", v1::ROLE_BACKEND, std::string(kEveryRoom)}; }

  bool is_backend() const { return role == v1::ROLE_BACKEND; }
  bool is_player() const { return role == v1::ROLE_PLAYER; }
  size_t request_limit_bytes() const;

  MaybeFault check_time(double unix_time) const;
  MaybeFault check_room(std::string_view name) const;
  /// Whether it may do what concerns every room.
  MaybeFault check_server() const;
  MaybeFault check_command(const Field& command) const;
  /// Checks every command of a validated request, and holds its moves to `max_speed`.
  MaybeFault authorize(v1::Request& request) const;

  std::string subject;
  v1::Role role = v1::ROLE_UNSPECIFIED;
  std::string room;
  /// The time is in seconds since 1970.
  double expires_at = Rect::kInfinity;

  // For a player.
  std::string target;
  std::optional<double> view_radius;
  std::optional<double> max_speed;
  bool may_move = true;
};

}  // namespace hordewire
