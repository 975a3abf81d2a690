#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <optional>

#include "base/time.h"
#include "server/room/growth.h"
#include "server/room/recorder.h"
#include "server/room/scene_pages.h"
#include "server/room/snapshot.h"
#include "server/room/tick_schedule.h"

namespace hordewire {

struct RoomSetup {
  std::unique_ptr<RoomState> state;
  /// The journal is null for a room that is not stored.
  std::shared_ptr<Journal> journal;
  Duration checkpoint_every{};
};

/// A room on a clock: it paces ticks, serves requests between them and publishes what changed. It
/// owns no thread and reads no clock, so tests run it in virtual time.
class Room {
 public:
  /// With a journal, events and replies may come out on its thread.
  struct Output {
    std::function<void(SceneNews)> scene_update;
    /// Takes the snapshot, and may leave the storage of an old one in its place.
    std::function<void(Snapshot&)> snapshot;
    std::function<void(std::shared_ptr<const EventBatch>)> events;
    /// This is called on the room's thread, before any reply leaves.
    std::function<void()> before_replies = [] {};
    /// Whoever runs the room calls it, if the room has thrown and so is gone.
    std::function<void(Fault)> failure;
  };

  Room(RoomSetup setup, Instant now, Output output);

  void serve(Submission submission, ReplyHandler done);
  /// Runs at most one tick, so that requests are served between any two.
  void advance(Instant now);
  /// Returns when `advance` next has work.
  Instant deadline() const { return state_->is_stepping() ? Instant::min() : schedule_.deadline(); }
  void note_client(const std::string& subject, bool joined, bool watches);
  /// Answers all that is open, a `step` as far as it has got, and stores the room's end.
  void finish();

  /// Sets all of `stats` but the times.
  void describe(RoomStats& stats) const;
  RoomState& state() { return *state_; }
  const Simulation& simulation() const { return state_->simulation(); }

 private:
  void serve_waiting();
  void run_tick();
  void publish_changes();
  void publish_snapshot(Instant now);

  std::unique_ptr<RoomState> state_;
  std::optional<Recorder> recorder_;
  Instant created_;
  Output output_;
  TickSchedule schedule_;
  /// The first waits for space in the journal, and the others for their turn.
  std::deque<std::pair<Submission, ReplyHandler>> waiting_;
  std::vector<Journal::News> replies_;
  uint64_t beats_ = 0;
  uint64_t sequence_ = 0;
  uint32_t watchers_ = 0;
  Snapshot snapshot_;
  SceneEncoder scene_;
  Footprint footprint_;
  size_t bytes_promised_ = 0;
  MemoryBudget::Hold promise_;
};

}  // namespace hordewire
