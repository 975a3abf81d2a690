#pragma once

#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "proto/wire/plain.h"
#include "server/room/snapshot.h"
#include "server/stream/receipts.h"
#include "server/stream/record_index.h"

namespace hordewire {

/// Bytes that are encoded once and sent to many, as a field of a `Frame`.
using SharedBlock = std::shared_ptr<const std::string>;

/// One chunk's recent history, and its blocks for the present snapshot.
class Chunk {
 public:
  explicit Chunk(ChunkKey key) : key_(key) {}

  /// Starts to fetch what `keep_members` will need.
  void expect_members() const;
  /// Begins the next snapshot with those of its members that `index` has near its tile, and takes
  /// them out of it. `gone` gets the ids that it does not have.
  void keep_members(RecordIndex& index, std::vector<uint32_t>& gone);
  /// Takes another record for the next snapshot, unless that would outgrow a datagram.
  bool admit(const Record& record);
  /// Makes the admitted records the content at `sequence`.
  void commit(uint64_t sequence);

  const ChunkKey& key() const { return key_; }
  bool empty() const { return versions_.empty() || versions_.back().records.empty(); }
  /// Requires a commit, as does `changed_at`.
  const Records& records() const { return versions_.back().records; }
  /// The content has been the same since this snapshot.
  uint64_t changed_at() const { return versions_.back().since; }
  /// How many different blocks the present snapshot has needed.
  size_t blocks_encoded() const { return block_count_; }
  /// One that a client with these receipts can decode. Good until the next call.
  const std::string& block(v1::Encoding encoding, const Receipts& receipts);

 private:
  struct Version {
    uint64_t since = 0;
    Records records;
  };
  struct Block {
    v1::Encoding encoding = v1::ENCODING_COMPACT;
    /// The snapshots that it was asked to build on, or 0.
    uint64_t newer = 0;
    uint64_t older = 0;
    std::string bytes;
  };

  std::span<const Block> blocks() const { return {blocks_.data(), block_count_}; }
  const Block* find_shareable(const Receipts& receipts) const;
  Baseline baseline_at(uint64_t sequence) const;
  void encode(Block& block) const;

  ChunkKey key_;
  uint64_t sequence_ = 0;
  std::vector<Version> versions_;
  Records admitted_;
  PlainSize admitted_size_{key_};
  /// Those past the count are kept only for their memory.
  std::vector<Block> blocks_;
  size_t block_count_ = 0;
  /// How many clients have been sent it in this snapshot, and in the last in which any were.
  uint32_t askers_ = 0;
  uint32_t askers_before_ = 0;
};

/// Sorts each snapshot into chunks, which all of a room's viewers share.
class ChunkTable {
 public:
  /// What every viewer asks of a chunk, kept together so that asking misses no cache.
  struct Listing {
    ChunkKey key;
    uint64_t changed_at = 0;
    Chunk* chunk = nullptr;
  };

  void update(const Snapshot& snapshot);
  void clear() { *this = {}; }

  /// A frame with only the snapshot's sequence, tick and time.
  const v1::Frame& header() const { return header_; }
  /// In order of key, and none is empty.
  std::span<const Listing> chunks() { return listings_; }
  /// The deaths that this snapshot brought, by the first page of the tile where they were last.
  const std::multimap<ChunkKey, SharedBlock>& deaths() const { return deaths_; }
  const TargetPlaces& targets() const { return targets_; }

 private:
  /// One that was in the last snapshot and is not in this one.
  struct Departure {
    uint32_t id = 0;
    ChunkKey tile;
  };

  void distribute(Layer layer, const std::vector<Record>& records);
  void admit_to_tile(Layer layer, const Record& record, std::map<ChunkKey, uint32_t>& open_pages);
  void encode_deaths(Layer layer, const std::vector<Death>& deaths);

  v1::Frame header_;
  std::map<ChunkKey, Chunk> chunks_;
  std::vector<Listing> listings_;
  std::multimap<ChunkKey, SharedBlock> deaths_;
  TargetPlaces targets_;

  // Of the layer in hand.
  RecordIndex index_;
  std::vector<Departure> departures_;
};

}  // namespace hordewire
