#pragma once

#include <map>
#include <memory>
#include <string>
#include <unordered_map>
#include <vector>

#include "base/assert.h"
#include "server/hub/event_log.h"
#include "server/hub/snapshot_feed.h"

namespace hordewire {

/// Whoever waits for a room's news: a connection, or a long poll. None of these calls may make it
/// leave the channel before they return.
class Subscriber {
 public:
  virtual ~Subscriber() = default;
  virtual const Grant& grant() const = 0;
  virtual void handle_events() = 0;
  virtual void close(const Fault& reason) = 0;
  // Only for those who watch.
  virtual void handle_scene(const SharedBlock& /*framed*/) {}
  /// Says that `handle_snapshot` follows after so many other subscribers' turns: 2, and then 1.
  virtual void prefetch_for_snapshot(size_t /*turns*/) const {}
  /// Returns the middle of what it was shown.
  virtual Vec2 handle_snapshot(ChunkTable& /*table*/) { return {}; }
};

/// The summary lacks the room's clients and timings.
v1::RoomSummary summarize(const RoomInfo& info, const RoomStats& stats);

/// A room as the sessions' thread sees it. What the room publishes is encoded here once, for all.
class Channel : public std::enable_shared_from_this<Channel> {
 public:
  enum class Presence : uint8_t { kPolls, kConnected, kWatches };

  /// A room that has been at one tick or request for this long is stuck.
  static constexpr auto kStuckAfter = std::chrono::seconds(10);

  /// It takes as long as the room is large, and may be called on any thread.
  static std::shared_ptr<Channel> start(Host& host, RoomSetup setup);
  Channel(Host& host, const RoomState& room);
  /// Takes no more requests. What the room still publishes gets through, and then it calls `then`.
  void end(std::function<void()> then);
  /// Requires a room that has ended.
  void release_room() {
    HORDEWIRE_ASSERT(is_ending_);
    host_.discard(std::shared_ptr<RoomPort>(std::move(room_)));
  }
  /// Refuses the requests that are still unanswered, and closes every subscriber.
  void dismiss(const Fault& reason);

  void join(Subscriber& subscriber, Presence presence);
  void leave(Subscriber& subscriber);
  void kick(const std::string& subject);
  /// `done` is called later, on the sessions' thread. Returns a fault if too much is waiting
  /// already.
  MaybeFault submit(Submission submission, size_t bytes, ReplyHandler done);

  const RoomInfo& info() const { return info_; }
  const EventLog& events() const { return events_; }
  EventPage read_events(EventCursor& cursor, const Grant& grant,
                        const AreaOfInterest& interest) const;
  FindTarget finder(const TargetPlaces& places) const;
  /// These two require a room that has not ended.
  RoomStats stats() const {
    HORDEWIRE_REQUIRE(room_ != nullptr);
    return room_->stats();
  }
  v1::RoomSummary summary(bool timings = false) const;
  uint32_t clients() const { return clients_; }
  /// Sending the last snapshot took long enough that it is worth some bytes to make it quicker.
  bool is_busy() const { return is_busy_; }
  uint64_t blocks_encoded() const { return blocks_encoded_; }
  /// Long polls count as connections.
  size_t connections_of(const std::string& subject) const;
  bool has_idled_out() const;
  bool is_stuck() const { return room_ && room_->busy_since() < host_.now() - kStuckAfter; }
  const MaybeFault& failure() const { return failure_; }

 private:
  struct Subscription {
    Subscriber* subscriber = nullptr;
    Presence presence = Presence::kPolls;
    /// The tile that it last looked at.
    std::pair<int32_t, int32_t> tile;
  };

  struct Waiting {
    size_t bytes = 0;
    ReplyHandler done;
  };

  void answer(uint64_t ticket, const SharedReply& reply);
  void publish(const SceneNews& news);
  void publish(EventLog::Batch batch);
  void publish(const Fault& failure) { failure_ = failure; }
  void publish(ChunkTable& table);
  void pace_snapshots(uint64_t sequence, double intervals_taken);

  Host& host_;
  RoomInfo info_;
  std::unique_ptr<RoomPort> room_;
  std::shared_ptr<SnapshotFeed> feed_;
  EventLog events_;
  ScenePages scene_;
  std::unordered_map<uint32_t, std::string> target_names_;
  std::unordered_map<std::string, uint32_t> target_numbers_;

  std::vector<Subscription> subscriptions_;
  uint32_t clients_ = 0;
  uint32_t watchers_ = 0;
  uint64_t blocks_encoded_ = 0;
  uint64_t last_sent_ = 0;
  /// By how many intervals sending has lately gone over its share of the time.
  double overrun_ = 0;
  bool is_busy_ = false;
  bool is_ending_ = false;
  MaybeFault failure_;
  std::map<uint64_t, Waiting> waiting_;
  uint64_t tickets_ = 0;
  size_t bytes_waiting_ = 0;
  Instant used_at_;
};

}  // namespace hordewire
