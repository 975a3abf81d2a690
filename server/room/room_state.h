#pragma once

#include <deque>
#include <memory>
#include <optional>

#include "server/room/idempotency_cache.h"
#include "sim/commands/simulation.h"

namespace hordewire {

/// All of a room that outlives its process. A live room and a replay both change it only through
/// `serve`, `run_tick` and `note_client`, which is why they agree. It knows no clock and no disk.
class RoomState {
 public:
  /// Fills in what `room_info` has from the simulation.
  RoomState(RoomInfo room_info, std::unique_ptr<Simulation> simulation, bool paused);
  RoomState(const RoomState&) = delete;
  RoomState& operator=(const RoomState&) = delete;

  /// The restored room has no epoch yet.
  static Result<std::unique_ptr<RoomState>> restore(const stored::Checkpoint& checkpoint,
                                                    ExecutorOptions executor_options);
  /// Reuses the storage of what `checkpoint` holds.
  void save(stored::Checkpoint& checkpoint) const;

  /// Returns nothing for a repeat, and else the error, which has no code if all went well. Only a
  /// `step` is answered later than this call.
  std::optional<v1::Error> serve(const Submission& submission, ReplyHandler done,
                                 RewoundHits known_hits = {});
  /// Whom the last submission that was served has hit in the past.
  const RewoundHits& last_hits() const { return last_hits_; }
  void run_tick();
  /// Also keeps what rewound queries need, which a replay does not.
  void run_live_tick();
  void note_client(const std::string& subject, bool joined) {
    simulation_->note_client(subject, joined);
  }
  /// Requires the entry's tick. A fault if its request is refused now, and was not then.
  MaybeFault redo(const stored::Entry& entry);

  bool is_repeat(const Submission& submission) const { return replies_.knows(submission); }
  bool is_paused() const { return paused_; }
  bool is_stepping() const { return !steps_.empty(); }
  uint64_t tick() const { return simulation_->world().tick(); }
  Simulation& simulation() { return *simulation_; }
  const Simulation& simulation() const { return *simulation_; }
  void describe(RoomStats& stats) const;

  RoomInfo info;
  /// Replies to queries are charged to it.
  MemoryBudget memory;
  // For `status`. They start again with each process.
  uint32_t clients = 0;
  uint64_t dropped_ticks = 0;
  double tick_seconds = 0;

 private:
  struct PendingStep {
    Submission submission;
    uint32_t ticks_left = 0;
    std::shared_ptr<v1::Reply> reply;
    ReplyHandler done;
  };

  void complete(v1::Outcome& outcome) const;
  void finish_step();

  std::unique_ptr<Simulation> simulation_;
  bool paused_;
  IdempotencyCache replies_;
  std::deque<PendingStep> steps_;
  RewoundHits last_hits_;
};

void save_submission(const Submission& submission, stored::Submission& out);

}  // namespace hordewire
