#pragma once

#include <memory>
#include <mutex>
#include <string>

#include "clients/c/src/frame.h"
#include "clients/c/src/mailbox.h"
#include "clients/c/src/player_moves.h"

namespace hordewire::capi {

/// All that is behind one `hw_room`.
struct OpenRoom {
  explicit OpenRoom(std::unique_ptr<RoomSource> made) : source(std::move(made)), frame(*source) {}

  Mailbox mailbox;
  std::unique_ptr<RoomSource> source;
  Frame frame;
  MoveWriter moves;
  /// These two hold what `hw_call` and `hw_save` last returned.
  std::string reply;
  std::string saved;
  /// An exception has passed through the source, so it may be half way through a change.
  bool is_broken = false;
};

/// Returns a handle that has never been given before.
hw_room* add_room(std::unique_ptr<RoomSource> source);
/// Waits for the room's turn, and destroys it. Returns false if it is not open.
bool remove_room(hw_room* handle);
bool is_any_room_open();

struct RoomSlot;

/// Holds a room for one call, during which no other thread can use or close it.
class RoomLock {
 public:
  explicit RoomLock(hw_room* handle);
  /// Returns null if the handle is of no open room.
  OpenRoom* room() const;

 private:
  std::shared_ptr<RoomSlot> slot_;
  std::unique_lock<std::mutex> turn_;
};

}  // namespace hordewire::capi
