#pragma once

#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "proto/wire/framing.h"
#include "server/replication/chunk.h"
#include "server/replication/packed_key.h"
#include "server/room/snapshot.h"

namespace hordewire {

/// Sorts each snapshot into chunks, which all of a room's replicators share.
class ChunkTable {
 public:
  /// What every replicator asks of a chunk, kept together so that asking misses no cache. All that
  /// a step of the fine chain takes is in the first line.
  struct alignas(64) Listing {
    ChunkKey key;
    uint16_t records = 0;
    /// A step of that chain has been sent from this listing, and the chunk has yet to be told.
    mutable std::array<bool, 2> is_used{};
    /// These two are by form, and are what the chunk's own functions give.
    std::array<float, kFormCount> usual_bytes{};
    std::array<Chain::Tip, kFormCount> tips;
    /// These are as of the snapshot's start, and so may be null.
    std::array<const Chain*, 2> chains{};
    Chunk* chunk = nullptr;
  };

  void update(const Snapshot& snapshot);
  void clear() { *this = {}; }

  /// A frame with only the snapshot's sequence, tick and time.
  const v1::Frame& header() const { return header_; }
  /// The chunks are in order of key, and none is empty.
  std::span<const Listing> chunks() const { return listings_; }
  /// Their keys are also kept apart, where they are quicker to search.
  std::span<const PackedKey> keys() const { return keys_; }
  /// The serialised `Deaths` of this snapshot, by the first page of the tile where they were last.
  const std::multimap<ChunkKey, SharedBlock>& deaths() const { return deaths_; }
  const TargetPlaces& targets() const { return targets_; }
  /// Returns how many blocks have been written since the last call.
  uint64_t take_blocks_encoded() { return std::exchange(blocks_encoded_, 0); }

 private:
  /// An entity that was in the last snapshot and is not in this one.
  struct Departure {
    uint32_t id = 0;
    ChunkKey tile;
  };
  struct Newcomer {
    int32_t tile_x = 0;
    int32_t tile_y = 0;
    uint32_t id = 0;
    const Record* record = nullptr;
    auto operator<=>(const Newcomer&) const = default;
  };

  /// Returns null past the end of the listings.
  const Chunk* chunk_at(size_t i) const {
    return i < listings_.size() ? listings_[i].chunk : nullptr;
  }
  /// Drops the chunks that are empty, and begins a listing for each of the others.
  void list_chunks();
  void distribute(Layer layer, const std::vector<Record>& records);
  void admit_newcomers(Layer layer);
  void encode_deaths(Layer layer, const std::vector<Death>& deaths);

  v1::Frame header_;
  std::map<ChunkKey, Chunk> chunks_;
  std::vector<Listing> listings_;
  std::vector<PackedKey> keys_;
  /// Each layer's members, chunk after chunk.
  std::array<std::vector<uint32_t>, kLayerCount> member_ids_;
  /// The newest steps of the fine chains are copied side by side, as clients will ask for them.
  std::string newest_steps_;
  std::multimap<ChunkKey, SharedBlock> deaths_;
  TargetPlaces targets_;
  uint64_t blocks_encoded_ = 0;

  // Of the layer in hand.
  RecordIndex index_;
  std::vector<Departure> departures_;
  std::vector<Newcomer> newcomers_;
  /// The last records of those who have left their chunks and live on.
  Records crossers_;
};

}  // namespace hordewire
