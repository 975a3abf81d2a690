#include "server/replication/chain.h"

namespace hordewire {

Chain::Chain(const ChunkKey& key, bool is_coarse, const ChunkTruth& truth)
    : tip_{.stepped_at = truth.sequence, .unbroken_from = truth.sequence},
      head_{.key = key, .is_coarse = is_coarse} {
  start_tracks(head_, truth, tracks_);
}

void Chain::prefetch_for_follow(uint64_t sequence, bool has_changed) const {
  if (is_at_rest_ && !has_changed) return;
  tracks_.prefetch();
  prefetch_object(step(sequence));
}

void Chain::follow(const ChunkTruth& truth, Stamp stamp, bool has_changed) {
  if (is_at_rest_ && !has_changed) return;
  const uint64_t age = stamp.sequence - tip_.stepped_at;
  BlockHead head = head_;
  head.age = static_cast<uint32_t>(age);
  Step& slot = ring_[stamp.sequence % kRing];
  const StepResult result = write_step(head, truth, tracks_, slot.block);
  is_at_rest_ = result == StepResult::kAtRest;
  may_move_ = result == StepResult::kWritten;
  if (result != StepResult::kWritten) return;

  // Whoever lacks a step that is too old to send, or too long, gets a key.
  for (uint32_t old = tip_.steps; old != 0;) {
    const unsigned before = std::bit_width(old) - 1;
    if (age + before <= kMaxStepAge) break;
    tip_.unbroken_from = std::max(tip_.unbroken_from, tip_.stepped_at - before);
    tip_.steps = old ^= 1U << before;
  }
  tip_.steps = (age < kRing ? tip_.steps << age : 0) | 1;
  tip_.stepped_at = stamp.sequence;
  slot.of = stamp;
  tip_.block_size = static_cast<uint32_t>(slot.block.size());
  tip_.block_start = slot.block.data();
  if (slot.block.size() + kLateOverheadBytes > kMaxBlockBytes) tip_.unbroken_from = tip_.stepped_at;

  const float size = static_cast<float>(slot.block.size()) /
                     static_cast<float>(std::max<size_t>(tracks_.size(), 1));
  bytes_per_record_ += (size - bytes_per_record_) / (bytes_per_record_ == 0 ? 1 : 16);
  ++unused_steps_;
  ++blocks_encoded_;
}

const std::string& Chain::key_block(uint64_t sequence) {
  if (std::exchange(key_sequence_, sequence) == sequence) return key_block_;
  BlockHead head = head_;
  head.is_key = true;
  head.age = static_cast<uint32_t>(sequence - tip_.stepped_at);
  write_key(head, tracks_, key_block_);
  ++blocks_encoded_;
  return key_block_;
}

}  // namespace hordewire
