#pragma once

#include <cstdint>
#include <string>

#include "hordewire/v1/commands.pb.h"
#include "proto/schema/reflect.h"
#include "server/room/room_stats.h"
#include "server/room/shared_reply.h"

namespace hordewire {

struct RoomInfo {
  std::string name;
  uint32_t epoch = 0;
  uint32_t tick_hz = 0;
  uint32_t snapshot_every = 0;
  /// In seconds; 0 is never.
  double idle_timeout = 0;
  bool y_down = false;
  /// The level's ground, which never changes.
  Rect ground;
};

/// A request that has been validated and authorized, and whose it is.
struct Submission {
  bool is_query() const { return kind_of(request.commands(0)) == v1::COMMAND_KIND_QUERY; }

  v1::Request request;
  std::string subject;
  bool from_backend = true;
  /// False if nobody waits for the reply, so that it need only be served before the next tick.
  bool awaited = true;
};

/// What may be asked of a room from outside its thread. Tests put a room with no thread behind it.
class RoomPort {
 public:
  /// First answers all that was submitted.
  virtual ~RoomPort() = default;
  /// `done` is called on the room's thread, or on its journal's.
  virtual void submit(Submission submission, ReplyHandler done) = 0;
  virtual void note_client(const std::string& subject, bool joined, bool watches) = 0;
  /// As of its last reply or tick.
  virtual RoomStats stats() const = 0;
};

}  // namespace hordewire
