#pragma once

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <thread>

#include "server/room/inbox.h"
#include "server/room/room.h"

namespace hordewire {

/// Runs a room on a thread of its own, so that its ticks wait for no socket and no other room.
/// An exception there ends that room alone.
class RoomThread final : public RoomPort {
 public:
  RoomThread(RoomSetup setup, Instant start, Room::Output output);

  void end(std::function<void()> then) override;
  void submit(Submission submission, ReplyHandler done) override;
  void note_client(const std::string& subject, bool joined, bool watches) override;
  RoomStats stats() const override;
  Instant busy_since() const override { return busy_since_.load(std::memory_order_relaxed); }

 private:
  RoomSetup timed(RoomSetup setup);
  Room::Output sharing_stats(Room::Output output);
  void enqueue(bool urgent, auto&&... item);
  void run(const std::stop_token& stop);
  void serve_until(const std::stop_token& stop);
  void serve_inbox(const std::stop_token& stop);
  void advance();
  void share_stats();

  mutable std::mutex mutex_;
  std::condition_variable_any wake_;
  Inbox inbox_;
  size_t left_waiting_ = 0;
  RoomStats shared_stats_;
  bool has_ended_ = false;
  std::function<void()> on_end_;
  std::atomic<Instant> busy_since_ = Instant::max();

  RoomStats stats_;
  Instant phase_began_;
  std::function<void(Fault)> on_failure_;
  std::optional<Room> room_;
  std::jthread thread_;
};

}  // namespace hordewire
