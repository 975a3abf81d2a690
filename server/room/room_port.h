#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "base/time.h"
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
  /// The timeout is in seconds, and 0 means never.
  double idle_timeout = 0;
  bool y_down = false;
  /// The level's ground, which never changes.
  Rect ground;
  /// Unlike the epoch, it stays when the room is recovered.
  uint32_t id = 0;
  double stream_error_m = 0;
};

/// A request that has been validated and authorized, and whose it is.
struct Submission {
  bool is_query() const { return kind_of(request.commands(0)) == v1::COMMAND_KIND_QUERY; }

  v1::Request request;
  std::string subject;
  bool from_backend = true;
  /// This is false if nobody waits for the reply, so that the request need only be served before
  /// the next tick.
  bool awaited = true;
  /// A large request's digest is worked out ahead, where that holds nobody up.
  std::optional<uint64_t> digest;
};

/// What may be asked of a room from outside its thread. Tests put a room with no thread behind it.
class RoomPort {
 public:
  /// Ends the room if that has not been asked for, and waits for its end.
  virtual ~RoomPort() = default;
  /// Has the room answer all that was submitted and let go of its state, and then call `then`.
  virtual void end(std::function<void()> then) = 0;
  /// `done` is called on the room's thread, or on its journal's.
  virtual void submit(Submission submission, ReplyHandler done) = 0;
  virtual void note_client(const std::string& subject, bool joined, bool watches) = 0;
  /// Returns the figures as of the room's last reply or tick.
  virtual RoomStats stats() const = 0;
  /// When it began the tick or the request that it is at, or `Instant::max()`.
  virtual Instant busy_since() const = 0;
};

}  // namespace hordewire
