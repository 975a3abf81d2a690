#pragma once

#include "server/hub/rooms.h"
#include "server/room/idempotency_cache.h"

namespace hordewire {

/// Carries out the commands that never reach a room's thread. They have been authorised.
class ServerCommands {
 public:
  ServerCommands(Host& host, Rooms& rooms) : host_(host), rooms_(rooms) {}

  /// One that is `of_server`. It takes the scene of one that makes a room.
  void serve(Submission& submission, const ReplyHandler& done);
  void kick(Channel& channel, Submission submission, const ReplyHandler& done);
  /// What an earlier process answered.
  void remember(const stored::Answers& answers);

 private:
  v1::Reply list_rooms(const v1::ListRooms& listing) const;
  void close_room(const Submission& submission, const ReplyHandler& done);

  Host& host_;
  Rooms& rooms_;
  /// Each room has its own.
  IdempotencyCache replies_;
};

}  // namespace hordewire
