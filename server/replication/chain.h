#pragma once

#include <array>
#include <string>

#include "base/prefetch.h"
#include "proto/wire/track_writer.h"

namespace hordewire {

/// A key takes about this many bytes for each record.
inline constexpr size_t kKeyBytesPerRecord = 8;

/// One chunk's tracks at one tolerance, and the blocks that bring a client up to them. Each block
/// is written once, and is the same for all clients.
class Chain {
 public:
  struct Step {
    Stamp of;
    std::string block;
  };

  /// All that sending a chain takes, unless a key or an older step is due.
  struct Tip {
    /// Whether it has every step that a client needs whose tracks are as of that snapshot.
    bool goes_on_from(uint64_t sequence) const { return sequence >= unbroken_from; }
    /// Returns the newest step, which is good until the chain next follows the truth.
    std::string_view block() const { return {block_start, block_size}; }

    /// The snapshot in which the chain began, or last took a step.
    uint64_t stepped_at = 0;
    uint64_t unbroken_from = 0;
    /// Bit i is set if it took a step i snapshots before `stepped_at`.
    uint32_t steps = 0;
    uint32_t block_size = 0;
    const char* block_start = nullptr;
  };

  /// The chain begins at `truth`, with a key alone.
  Chain(const ChunkKey& key, bool is_coarse, const ChunkTruth& truth);

  void prefetch_for_follow(uint64_t sequence, bool has_changed) const;
  /// Must be called for every later snapshot. `has_changed` says whether the records have.
  void follow(const ChunkTruth& truth, Stamp stamp, bool has_changed);

  const Tip& tip() const { return tip_; }
  /// Requires one of the tip's `steps`, after a snapshot that it `goes_on_from`.
  const Step& step(uint64_t sequence) const { return ring_[sequence % kRing]; }
  /// Starts to fetch what a repair of a recent step will need.
  void prefetch_steps_before(uint64_t sequence) const {
    for (uint64_t age = 0; age < 5; ++age) prefetch_object(step(sequence - age));
  }
  /// Returns the key for the present snapshot. It may be too long for a datagram.
  const std::string& key_block(uint64_t sequence);

  void note_use() { unused_steps_ = 0; }
  /// It must be dropped when nobody has been sent it for so long that whoever had it needs a key
  /// anyway, or when its tracks would have to go further than a step can take them.
  bool is_spent(uint64_t sequence) const {
    return unused_steps_ > kMaxStepAge ||
           (may_move_ && sequence - tip_.stepped_at > kLongestMovingStep);
  }
  /// The usual size of a step, for each record.
  float bytes_per_record() const { return bytes_per_record_; }
  uint64_t take_blocks_encoded() { return std::exchange(blocks_encoded_, 0); }

 private:
  static constexpr uint64_t kRing = 32;
  static_assert(kRing > kMaxStepAge);

  Tip tip_;
  uint32_t unused_steps_ = 0;
  BlockHead head_;
  bool is_at_rest_ = false;
  bool may_move_ = true;
  float bytes_per_record_ = 0;
  uint32_t blocks_encoded_ = 0;
  Tracks tracks_;
  uint64_t key_sequence_ = 0;
  std::string key_block_;
  std::array<Step, kRing> ring_;
};

}  // namespace hordewire
