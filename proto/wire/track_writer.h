#pragma once

#include <span>
#include <string>

#include "proto/wire/track_format.h"

namespace hordewire {

/// One chunk as it really is in a snapshot. Each list is in ascending order of id.
struct ChunkTruth {
  uint64_t sequence = 0;
  bool is_paused = false;
  int32_t error_bound = 0;
  /// Every record must be within a few metres of the chunk's tile, and a newcomer inside it.
  std::span<const Record> records;
  /// The chunk in the snapshot before.
  std::span<const Record> previous;
  /// Those newcomers who were in another chunk in the snapshot before, as they were then.
  std::span<const Record> crossers;
};

/// Makes tracks that are exactly the truth, and go on as it last went.
void start_tracks(const BlockHead& head, const ChunkTruth& truth, Tracks& tracks);

/// Replaces `block` with the key from which a reader gets these tracks.
void write_key(const BlockHead& head, const Tracks& tracks, std::string& block);

enum class StepResult : uint8_t {
  kWritten,
  /// The tracks stand, and are near enough.
  kNoNews,
  /// There is no news, and will be none until the truth changes.
  kAtRest,
};

/// In this many snapshots, not even the fastest track goes so far that its error outgrows 16 bits.
inline constexpr uint64_t kLongestMovingStep = 8;

/// Brings tracks that are of `truth.previous` to within their tolerance of the truth. If there is
/// news, it replaces `block` with the step that does the same for a reader. If any track moves,
/// the age must be at most `kLongestMovingStep`.
StepResult write_step(const BlockHead& head, const ChunkTruth& truth, Tracks& tracks,
                      std::string& block);

}  // namespace hordewire
