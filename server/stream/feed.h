#pragma once

#include <functional>
#include <memory>
#include <mutex>

#include "server/hub/host.h"
#include "server/stream/chunk_table.h"

namespace hordewire {

/// Takes a room's snapshots from its thread to its viewers, by way of the chunk table. A large one
/// is sorted into chunks on another thread, so that it does not hold up the sockets of other rooms.
/// Must be held by a `shared_ptr`.
class Feed : public std::enable_shared_from_this<Feed> {
 public:
  /// `deliver` is called on the sessions' thread, and may use the table only until it returns.
  Feed(Host& host, std::function<void(ChunkTable&)> deliver)
      : host_(host), deliver_(std::move(deliver)) {}

  /// From any thread. It takes the snapshot, and leaves the storage of an old one in its place. If
  /// the last is still waiting, this one replaces it.
  void offer(Snapshot& snapshot);
  /// Frees what it can, for a room that nobody watches.
  void release();

 private:
  void schedule();
  void sort_into_chunks();
  void deliver();

  Host& host_;
  std::function<void(ChunkTable&)> deliver_;

  std::mutex mutex_;
  Snapshot waiting_;
  bool has_waiting_ = false;
  /// A task is using what follows.
  bool busy_ = false;

  Snapshot current_;
  ChunkTable table_;
};

}  // namespace hordewire
