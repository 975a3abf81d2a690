#pragma once

#include <array>
#include <memory>
#include <string>
#include <vector>

#include "proto/wire/plain.h"
#include "server/replication/chain.h"
#include "server/replication/record_index.h"

namespace hordewire {

/// An agent keeps its chunk this far outside the tile, so that one on a border does not flicker.
inline constexpr int32_t kStickyM = 1;

/// The ways in which a chunk can be sent. The first two are chains.
enum class Form : uint8_t { kFine, kCoarse, kPlain };
inline constexpr size_t kFormCount = 3;

/// One chunk's members, and the chains that somebody is being sent.
class Chunk {
 public:
  /// What all chunks have in common in one snapshot.
  struct Moment {
    Stamp stamp;
    bool is_paused = false;
    int32_t error_bound = 0;
  };

  explicit Chunk(ChunkKey key) : key_(key) {}

  /// Starts to fetch what `keep_members` will need.
  void prefetch_records() const;
  /// These do the same for `commit`. The second reads what the first has fetched.
  void prefetch_chains() const;
  void prefetch_tracks(uint64_t sequence) const;
  /// Begins the next snapshot with those of its members that `index` has near its tile, and takes
  /// them out of it. Their ids must be the next that it expects. `gone` gets the ids that it does
  /// not have, and `crossers` the last records of those who go to another chunk.
  void keep_members(RecordIndex& index, std::vector<uint32_t>& gone, Records& crossers);
  /// Takes another record for the next snapshot, unless that would outgrow a datagram. `before` is
  /// its last record in another chunk, or null. Records must come in ascending order of id.
  bool admit(const Record& record, const Record* before);
  /// Makes the admitted records the content, and brings the chains up to it.
  void commit(const Moment& moment);

  const ChunkKey& key() const { return key_; }
  const Records& records() const { return records_; }
  ChunkTruth truth() const;
  /// A client that has the chunk in this form as of the tip's `stepped_at` has all its news. Where
  /// there is no chain, it is the tip of one that would begin now.
  Chain::Tip tip(Form form) const;
  void note_use(Form form);
  /// Estimates what a snapshot costs in this form, once a client has the chunk.
  float usual_bytes(Form form) const;

  /// Begins the chain if there is none. A chain lasts while it is at rest or is being asked for.
  Chain& chain(Form form);
  const Chain* find_chain(Form form) const { return chains_[size_t(form)].get(); }
  /// Returns a serialised `PlainBlock`.
  const std::string& plain_block();
  /// Returns how many blocks have been written since the last call.
  uint64_t take_blocks_encoded();

 private:
  std::array<std::unique_ptr<Chain>, 2> chains_;
  ChunkKey key_;
  Moment moment_;
  uint64_t changed_at_ = 0;
  bool has_changed_ = false;
  Records records_;
  Records previous_;
  Records crossers_;
  PlainSize size_{key_};
  /// These outlast the chains, and begin as what a chasing horde takes.
  std::array<float, kFormCount> bytes_per_record_{0.5F, 0.3F, 8};
  uint64_t plain_as_of_ = 0;
  std::string plain_block_;
  uint64_t blocks_encoded_ = 0;
};

}  // namespace hordewire
