#pragma once

#include "server/hub/rooms.h"
#include "server/room/idempotency_cache.h"

namespace hordewire {

/// Carries out the commands that never reach a room's thread. They have been authorised.
class ServerCommands {
 public:
  ServerCommands(Host& host, Rooms& rooms) : host_(host), rooms_(rooms) {}

  /// Serves a command that is `of_server`. The scene of a `create_room` is moved out of the
  /// submission.
  void serve(Submission& submission, const ReplyHandler& done);
  void kick(Channel& channel, Submission submission, const ReplyHandler& done);
  /// What an earlier process answered.
  void remember(const stored::Answers& answers);

 private:
  v1::Reply list_rooms(const v1::ListRooms& listing) const;
  void close_room(const Submission& submission, const ReplyHandler& done);

  Host& host_;
  Rooms& rooms_;
  /// This cache is for the server's own commands, since each room has another.
  IdempotencyCache replies_;
};

}  // namespace hordewire
