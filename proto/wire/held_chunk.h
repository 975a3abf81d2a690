#pragma once

#include <memory_resource>
#include <span>
#include <string>
#include <string_view>

#include "proto/wire/track_reader.h"

namespace hordewire {

/// One chunk as a client holds it. It follows the chunk's chain, and keeps steps that come before
/// the ones that they go on from.
class HeldChunk {
 public:
  enum class Outcome : uint8_t {
    /// The tracks are now those of `stamp()`.
    kChanged,
    kUnchanged,
    /// The chunk takes no step until it has had a key.
    kDamaged,
  };

  explicit HeldChunk(std::pmr::memory_resource* memory) : tracks_(memory), early_(memory) {}

  /// `body` has read `head` from `block`.
  Outcome take(std::string_view block, const BlockHead& head, BitReader body, Stamp of,
               int32_t error_bound);
  Outcome take_plain(const ChunkKey& key, std::span<const Record> records, Stamp of);
  /// Takes the kept step that goes on from the tracks as they are, if there is one. To be called
  /// after every change.
  Outcome catch_up(int32_t error_bound);
  /// Drops the kept steps of snapshots before this one.
  void forget_before(uint64_t sequence);

  const Tracks& tracks() const { return tracks_; }
  /// The snapshot of the last block that changed it.
  Stamp stamp() const { return stamp_; }
  bool is_plain() const { return form_ == Form::kPlain; }
  bool is_coarse() const { return form_ == Form::kCoarse; }
  /// It has been sent a step that it cannot take yet.
  bool is_behind() const { return !early_.empty(); }

 private:
  enum class Form : uint8_t { kPlain, kFine, kCoarse };
  struct EarlyStep {
    Stamp of;
    BlockHead head;
    std::pmr::string block;
  };

  static Form form_of(const BlockHead& head) {
    return head.is_coarse ? Form::kCoarse : Form::kFine;
  }
  bool leads_to(const BlockHead& step, Stamp of) const;
  Outcome read(const BlockHead& head, BitReader body, Stamp of, int32_t error_bound);

  Tracks tracks_;
  Stamp stamp_;
  Form form_ = Form::kPlain;
  /// The low bits of the snapshot in which the chain last took a step.
  uint32_t stepped_at_ = 0;
  std::pmr::vector<EarlyStep> early_;
};

}  // namespace hordewire
