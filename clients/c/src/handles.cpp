#include "clients/c/src/handles.h"

#include <map>

#include "base/hash.h"

namespace hordewire::capi {

struct RoomSlot {
  std::mutex turn;
  /// This is null once it has been closed, for a thread that was already waiting for its turn.
  std::unique_ptr<OpenRoom> room;
};

namespace {

struct RoomTable {
  std::mutex mutex;
  std::map<hw_room*, std::shared_ptr<RoomSlot>> slots;
  uint64_t handles_given = 0;
};

/// The table is never destroyed. When a process exits with rooms open, their threads may be gone
/// already, and others may still be calling.
RoomTable& room_table() {
  alignas(RoomTable) static std::array<std::byte, sizeof(RoomTable)> storage;
  static auto* const table = new (storage.data()) RoomTable;
  return *table;
}

}  // namespace

hw_room* add_room(std::unique_ptr<RoomSource> source) {
  auto slot = std::make_shared<RoomSlot>();
  slot->room = std::make_unique<OpenRoom>(std::move(source));
  RoomTable& table = room_table();
  const std::lock_guard lock(table.mutex);
  // Scrambled, a handle is unlike any small number or pointer that is passed by mistake.
  auto* const handle = std::bit_cast<hw_room*>(scramble(++table.handles_given));
  table.slots.emplace(handle, std::move(slot));
  return handle;
}

bool remove_room(hw_room* handle) {
  RoomTable& table = room_table();
  std::unique_lock lock(table.mutex);
  const auto removed = table.slots.extract(handle);
  lock.unlock();
  if (!removed) return false;
  const std::lock_guard turn(removed.mapped()->turn);
  removed.mapped()->room.reset();
  return true;
}

bool is_any_room_open() {
  RoomTable& table = room_table();
  // At a process's exit, a thread that was ended may have held the lock.
  const std::unique_lock lock(table.mutex, std::try_to_lock);
  return !lock || !table.slots.empty();
}

RoomLock::RoomLock(hw_room* handle) {
  RoomTable& table = room_table();
  std::unique_lock lock(table.mutex);
  const auto found = table.slots.find(handle);
  if (found == table.slots.end()) return;
  slot_ = found->second;
  lock.unlock();
  turn_ = std::unique_lock(slot_->turn);
}

OpenRoom* RoomLock::room() const { return slot_ ? slot_->room.get() : nullptr; }

}  // namespace hordewire::capi
