#pragma once

#include <span>
#include <vector>

#include "base/prefetch.h"
#include "server/replication/area_of_interest.h"
#include "server/replication/chunk_table.h"

namespace hordewire {

/// What one client is known to have of one chunk.
struct ChunkBaseline {
  bool is_up_to_date() const { return acks.newest() >= changed_at; }

  ChunkKey key;
  /// This is null once the chunk is empty or out of view. It is good until the table's next update.
  Chunk* chunk = nullptr;
  Acks acks;
  uint64_t last_sent = 0;
  /// What was sent before this snapshot says nothing of the chunk as the client has it now.
  uint64_t held_since = 0;
  /// The client is right about the chunk up to this snapshot, even if its last ack is older or
  /// missing.
  uint64_t right_until = 0;
  /// The snapshot since which it has been as it is, or else empty or out of view.
  uint64_t changed_at = 0;
};

/// The chunks in a client's view, and those that it has yet to be told are gone.
class ClientBaselines {
 public:
  /// Names a chunk's baseline for later. That is usually still in the same place by then.
  struct Ticket {
    ChunkKey key;
    uint32_t place = 0;
  };

  /// Brings them up to the table's snapshot. What has been credited from `first_unread` on may yet
  /// be overtaken, so a chunk that the client was told then is gone is kept.
  void update(ChunkTable& table, const Disc& view, uint64_t first_unread);
  /// Starts to fetch the baselines.
  void prefetch() const { prefetch_span<ChunkBaseline>(baselines_); }
  /// The baselines are in order of key.
  std::span<ChunkBaseline> all() { return baselines_; }
  Ticket ticket_for(const ChunkBaseline& baseline) const {
    return {baseline.key, static_cast<uint32_t>(&baseline - baselines_.data())};
  }
  /// How many records are in the chunks that this snapshot has changed.
  size_t changing() const { return changing_; }
  bool has_tile(const ChunkKey& first_page) const;

  /// The client has these chunks as they were in a snapshot.
  void credit(std::span<const Ticket> tickets, uint64_t sequence);
  /// Forgets all that is known of what the client has.
  void forget_acks();
  /// The client has every chunk as of this snapshot or a later one. At most `sequence`.
  uint64_t synced(uint64_t sequence) const;

 private:
  std::vector<ChunkBaseline> baselines_;
  uint64_t updated_at_ = 0;
  size_t changing_ = 0;
};

}  // namespace hordewire
