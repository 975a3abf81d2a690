#pragma once

#include <span>
#include <vector>

#include "base/prefetch.h"
#include "server/replication/area_of_interest.h"
#include "server/replication/delivery.h"

namespace hordewire {

/// The chunks in a client's view, and those that it has yet to be told are gone.
class Deliveries {
 public:
  /// Names a block and its delivery for later. That is usually still in the same place by then.
  struct Ticket {
    Delivery::Receipt receipt() const { return {as_of, is_whole != 0}; }

    PackedKey key;
    uint64_t as_of : 42;
    uint64_t is_whole : 1;
    uint64_t place : 21;
  };

  /// Brings them up to the table's snapshot. What has been credited from `first_unread` on may yet
  /// be overtaken, so a chunk that the client was told then is gone is kept.
  void update(const ChunkTable& table, const Disc& view, uint64_t first_unread);
  /// Starts to fetch the deliveries.
  void prefetch() const { prefetch_span<Delivery>(deliveries_); }
  /// The deliveries are in order of key.
  std::span<Delivery> all() { return deliveries_; }
  Ticket ticket_for(const Delivery& delivery, Delivery::Receipt receipt) const {
    return {delivery.packed_key(), receipt.as_of, receipt.is_whole,
            static_cast<uint64_t>(&delivery - deliveries_.data())};
  }
  /// Returns null if the ticket's chunk has been forgotten.
  Delivery* find(const Ticket& ticket) {
    const bool stays =
        ticket.place < deliveries_.size() && deliveries_[ticket.place].packed_key() == ticket.key;
    return stays ? &deliveries_[ticket.place] : search(ticket.key, ticket.place);
  }
  bool has_tile(const ChunkKey& first_page) const;

  /// The client has every chunk as of this snapshot or a later one. At most `sequence`.
  uint64_t right_until(uint64_t sequence) const;

 private:
  Delivery* search(PackedKey key, size_t near);

  std::vector<Delivery> deliveries_;
  uint64_t updated_at_ = 0;
};

}  // namespace hordewire
