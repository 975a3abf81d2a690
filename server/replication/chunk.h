#pragma once

#include <span>
#include <string>
#include <vector>

#include "base/assert.h"
#include "proto/wire/plain.h"
#include "server/replication/acks.h"
#include "server/replication/record_index.h"

namespace hordewire {

/// An agent keeps its chunk this far outside the tile, so that one on a border does not flicker.
inline constexpr int32_t kStickyM = 1;

/// One chunk's recent history, and its blocks for the present snapshot.
class Chunk {
 public:
  explicit Chunk(ChunkKey key) : key_(key) {}

  /// These start to fetch what `keep_members` will need, a turn apart. `commit` needs the first.
  void prefetch_versions() const;
  void prefetch_members() const;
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
  const Records& records() const {
    HORDEWIRE_ASSERT(!versions_.empty());
    return versions_.back().records;
  }
  /// The content has been the same since this snapshot.
  uint64_t changed_at() const {
    HORDEWIRE_ASSERT(!versions_.empty());
    return versions_.back().since;
  }
  /// How many different blocks the present snapshot has needed.
  size_t blocks_encoded() const { return block_count_; }
  void prefetch_blocks() const;
  /// Returns a block that a client with these acks can decode. For a `reliable` client it builds
  /// only on the newest two. The block is good until the next call.
  const std::string& block(v1::Encoding encoding, const Acks& acks, bool reliable);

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
  const Block* find_shareable(const Acks& acks) const;
  Baseline baseline_at(uint64_t sequence) const;
  void encode(Block& block) const;

  ChunkKey key_;
  uint64_t sequence_ = 0;
  std::vector<Version> versions_;
  /// The next version, whether it differs from the last, and its ids, which are all that the one
  /// after must read.
  Records admitted_;
  bool changed_ = false;
  std::vector<uint32_t> member_ids_;
  PlainSize admitted_size_{key_};
  /// The blocks past `block_count_` are kept only for their memory.
  std::vector<Block> blocks_;
  size_t block_count_ = 0;
  /// How many clients have been sent it in this snapshot, and in the last in which any were.
  uint32_t askers_ = 0;
  uint32_t askers_before_ = 0;
};

}  // namespace hordewire
