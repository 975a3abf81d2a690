#pragma once

#include <span>
#include <vector>

#include "proto/base/prefetch.h"
#include "server/stream/chunk_table.h"
#include "server/stream/outlook.h"

namespace hordewire {

/// What one client is known to have of one chunk.
struct Holding {
  bool is_up_to_date() const { return receipts.newest() >= changed_at; }

  ChunkKey key;
  /// Null once it is empty or out of view. Good until the table's next update.
  Chunk* chunk = nullptr;
  Receipts receipts;
  uint64_t last_sent = 0;
  /// What was sent before this snapshot says nothing of the chunk as the client has it now.
  uint64_t held_since = 0;
  /// The client is right about it up to this snapshot, even if its last receipt is older or
  /// missing.
  uint64_t right_until = 0;
  /// The snapshot since which it has been as it is, or else empty or out of view.
  uint64_t changed_at = 0;
};

/// The chunks in a client's view, and those that it has yet to be told are gone.
class Holdings {
 public:
  /// Names a holding for later. It is usually still in the same place by then.
  struct Ticket {
    ChunkKey key;
    uint32_t place = 0;
  };

  /// Brings them up to the table's snapshot. What has been credited from `first_unread` on may yet
  /// be overtaken, so a chunk that the client was told then is gone is kept.
  void update(ChunkTable& table, const Disc& view, uint64_t first_unread);
  /// Starts to fetch them.
  void expect() const { prefetch<Holding>(holdings_); }
  /// In order of key.
  std::span<Holding> all() { return holdings_; }
  Ticket ticket_for(const Holding& holding) const {
    return {holding.key, static_cast<uint32_t>(&holding - holdings_.data())};
  }
  /// How many records are in the chunks that this snapshot has changed.
  size_t changing() const { return changing_; }
  bool has_tile(const ChunkKey& first_page) const;

  /// The client has these chunks as they were in a snapshot.
  void credit(std::span<const Ticket> tickets, uint64_t sequence);
  /// Nothing is known of the client any more.
  void forget_receipts();
  /// The client has every chunk as of this snapshot or a later one. At most `sequence`.
  uint64_t synced(uint64_t sequence) const;

 private:
  std::vector<Holding> holdings_;
  uint64_t updated_at_ = 0;
  size_t changing_ = 0;
};

}  // namespace hordewire
