#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>

#include "base/result.h"
#include "clients/c/src/event_list.h"
#include "clients/c/src/turnover.h"
#include "sim/level/level.h"

namespace hordewire::capi {

/// All of `hw_status`, with the text that it points at.
struct RoomStatus {
  hw_status numbers{};
  std::string room;
  std::string own_target;
  std::string error_message;
  std::string warnings;
};

/// Where a handle's room runs: on a server, or in this process.
class RoomSource {
 public:
  template <class Item>
  using Visit = std::function<void(const Item&)>;

  RoomSource() = default;
  RoomSource(const RoomSource&) = delete;
  RoomSource& operator=(const RoomSource&) = delete;
  virtual ~RoomSource() = default;

  /// Moves on, and returns what to draw. That is valid until the next poll.
  virtual Client::Picture poll(double elapsed_seconds) = 0;
  /// Brings `status` up to date. It allocates only for text that has changed.
  virtual void describe(RoomStatus& status) = 0;

  /// Calls `done` exactly once, either in here or in a later `poll` or `call`.
  virtual void send(v1::Request request, Client::ReplyHandler done) = 0;
  virtual v1::Reply call(v1::Request request) = 0;
  /// Requires a request that is one validated move.
  virtual MaybeFault report_move(const v1::Request& move) = 0;
  /// Requires a validated view.
  virtual void set_view(const v1::View& view) = 0;
  virtual void set_token(const std::string& token) = 0;

  /// Returns the walls that players slide along, or null if they are not known yet.
  virtual const Level* level() = 0;
  virtual void for_each_obstacle(const Visit<v1::Obstacle>& visit) const = 0;
  virtual void for_each_link(const Visit<v1::Link>& visit) const = 0;
  virtual void for_each_profile(const Visit<v1::ProfileInfo>& visit) const = 0;
  /// The result is empty for a flat room.
  virtual v1::Surface surface() const = 0;

  virtual Result<uint64_t> state_hash() const = 0;
  /// Replaces `out` with a saved room.
  virtual MaybeFault save(std::string& out) const = 0;

  /// What has happened gathers in these two, until a frame takes it.
  EventList events;
  Turnover turnover;
};

}  // namespace hordewire::capi
