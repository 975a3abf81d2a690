#pragma once

#include <functional>
#include <memory>
#include <mutex>

#include "server/hub/host.h"
#include "server/replication/chunk_table.h"

namespace hordewire {

/// Takes a room's snapshots from its thread to its watchers, by way of the chunk table. A large one
/// is sorted into chunks on another thread, so that it does not hold up the sockets of other rooms.
/// The feed must be held by a `shared_ptr`.
class SnapshotFeed : public std::enable_shared_from_this<SnapshotFeed> {
 public:
  /// The handler is called on the sessions' thread, and may use the table only until it returns.
  using Deliver = std::function<void(ChunkTable&)>;

  SnapshotFeed(Host& host, Deliver deliver) : host_(host), deliver_(std::move(deliver)) {}

  /// Any thread may offer a snapshot. The feed takes it, and leaves the storage of an old one in
  /// its place. If the last is still waiting, this one replaces it.
  void offer(Snapshot& snapshot);
  /// Snapshots up to this one are not delivered. Their deaths come with the next that is.
  void skip_through(uint64_t sequence);
  /// While nobody watches, the feed keeps nothing between snapshots. Only the sessions' thread may
  /// call this.
  void set_watched(bool watched);

 private:
  void schedule();
  void sort_into_chunks();
  void deliver();
  /// The caller of these two must hold the mutex.
  bool is_due() const { return has_waiting_ && waiting_.sequence > skipped_through_; }
  void release_if_idle();

  Host& host_;
  Deliver deliver_;

  std::mutex mutex_;
  Snapshot waiting_;
  bool has_waiting_ = false;
  uint64_t skipped_through_ = 0;
  bool watched_ = false;
  /// A task is using what follows.
  bool busy_ = false;

  Snapshot current_;
  ChunkTable table_;
};

}  // namespace hordewire
