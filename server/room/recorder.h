#pragma once

#include <memory>

#include "server/room/room_state.h"
#include "server/store/journal.h"

namespace hordewire {

/// Decides what a live room puts in its journal, and when it is due a checkpoint.
class Recorder {
 public:
  /// A journal that has grown by this much gets its checkpoint early.
  static constexpr size_t kMostBytesToRedo = 64 * kMiB;

  /// Requires a journal that was started from `state`.
  Recorder(const RoomState& state, std::shared_ptr<Journal> journal, Duration checkpoint_every,
           Instant now);

  /// Whether the submission may be served now. False is "not yet", and a fault refuses it.
  Result<bool> make_space(const Submission& submission);
  /// Records a submission that has been served, and was no repeat.
  void note_served(const Submission& submission, const v1::Error& error);
  void note_client(const std::string& subject, bool joined);
  void note_tick();
  /// Tells the news once the journal has reached the room's present.
  void commit(std::vector<Journal::News> news);
  void handle_time(Instant now);
  bool is_failing() const { return journal_->is_failing(); }
  /// The room will change no more.
  void finish();

 private:
  void stamp(stored::Entry& entry) const;
  void try_append(stored::Entry entry);
  void note_appended(const stored::Entry& entry);
  void append_hash();
  bool is_recorded() const;
  void store(std::shared_ptr<stored::Checkpoint> checkpoint);

  const RoomState& state_;
  std::shared_ptr<Journal> journal_;
  Duration checkpoint_every_;
  Instant checkpoint_at_;
  size_t bytes_to_redo_ = 0;
  /// These two are those of the last entry.
  uint64_t tick_;
  uint64_t event_seq_;
};

}  // namespace hordewire
