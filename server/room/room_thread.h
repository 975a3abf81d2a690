#pragma once

#include <condition_variable>
#include <mutex>
#include <thread>

#include "server/room/inbox.h"
#include "server/room/room.h"

namespace hordewire {

/// Runs a room on a thread of its own, so that its ticks wait for no socket and no other room.
class RoomThread final : public RoomPort {
 public:
  RoomThread(RoomSetup setup, Instant start, Room::Output output);

  void submit(Submission submission, ReplyHandler done) override;
  void note_client(const std::string& subject, bool joined, bool watches) override;
  RoomStats stats() const override;

 private:
  RoomSetup timed(RoomSetup setup);
  Room::Output sharing_stats(Room::Output output);
  void enqueue(bool urgent, auto&&... item);
  void run(const std::stop_token& stop);
  void serve_inbox(const std::stop_token& stop);
  void advance();
  void share_stats();

  mutable std::mutex mutex_;
  std::condition_variable_any wake_;
  Inbox inbox_;
  size_t left_waiting_ = 0;
  RoomStats shared_stats_;

  RoomStats stats_;
  Instant phase_began_;
  Room room_;
  std::jthread thread_;
};

}  // namespace hordewire
