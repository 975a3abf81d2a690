#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "server/room/room_state.h"
#include "server/store/journal_reader.h"

namespace hordewire {

/// A stored room being run again, from a checkpoint to the end of its journal. It changes no file.
class Replay {
 public:
  struct Mismatch {
    uint64_t tick = 0;
    std::string stored_hash;
    std::string replayed_hash;
    /// This is absent if no hash was compared before.
    std::optional<uint64_t> last_agreed_tick;
  };

  /// Reads the journal through once, so that damage is found before any tick is run.
  static Result<Replay> from_checkpoint(const RoomFolder& folder, uint64_t position,
                                        ExecutorOptions executor_options);
  /// The room as its last process left it. It has reached its end. A journal that is lost is a
  /// fault.
  static Result<Replay> recover(const RoomFolder& folder, ExecutorOptions executor_options);
  /// The positions of a folder's checkpoints. A fault if it has none.
  static Result<std::vector<uint64_t>> checkpoints_in(const RoomFolder& folder);

  /// Redoes what happened before the next tick. The state's `run_tick` then runs that.
  MaybeFault finish_tick();
  uint64_t last_tick() const { return last_tick_; }
  uint64_t position() const { return reader_.position(); }
  RoomState& state() { return *state_; }
  std::unique_ptr<RoomState> take_state() { return std::move(state_); }

  /// If any of it was stored by another version of the simulation, and so has hashes that say
  /// nothing.
  const std::optional<uint32_t>& other_version() const { return other_version_; }
  size_t hashes_compared() const { return hashes_compared_; }
  /// Returns the first mismatch, if there was any.
  const std::optional<Mismatch>& mismatch() const { return mismatch_; }
  /// What followed the last sound entry.
  const std::string& torn_tail() const { return torn_tail_; }
  std::vector<std::string> take_warnings() { return std::exchange(warnings_, {}); }

 private:
  Replay(std::unique_ptr<RoomState> state, const JournalReader& reader)
      : state_(std::move(state)), reader_(reader) {}
  MaybeFault survey(JournalReader reader);
  MaybeFault check_for_loss(const RoomFolder& folder, uint64_t checkpoint) const;
  void compare(const std::string& stored_hash);

  std::unique_ptr<RoomState> state_;
  JournalReader reader_;
  /// An entry that has been read, and belongs to a later tick.
  std::optional<stored::Entry> next_;
  uint64_t last_tick_ = 0;
  /// A live room's journal may grow while it is read.
  uint64_t end_position_ = 0;
  std::optional<uint32_t> other_version_;
  size_t hashes_compared_ = 0;
  std::optional<uint64_t> last_agreed_tick_;
  std::optional<Mismatch> mismatch_;
  std::vector<std::string> warnings_;
  std::string torn_tail_;
  bool ends_in_an_emptied_segment_ = false;
};

}  // namespace hordewire
