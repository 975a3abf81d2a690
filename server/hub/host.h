#pragma once

#include <functional>
#include <memory>

#include "base/time.h"
#include "server/room/failure.h"
#include "server/room/room.h"

namespace hordewire {

/// Names the thread or pool that a task runs on.
enum class Executor : uint8_t {
  kSessions,    // It owns the hub, the sessions and the sockets.
  kStreams,     // It sorts large snapshots into chunks.
  kBackground,  // It converts large requests and replies.
  // These two may take seconds, so live rooms need neither, and neither waits for the other.
  kMaking,
  kClosing,
  // The rest exist only with a state directory: see `DiskExecutors`.
  kJournal,
  kSyncs,
  kCheckpoints,
};

/// The threads, clocks and disk that the server runs on. Tests give it virtual ones.
class Host {
 public:
  virtual ~Host() = default;

  /// Queues a task, from any thread.
  virtual void run(Executor executor, std::function<void()> task) = 0;
  /// Queues a background job, or the making of a room. It waits only for the tasks of that room.
  virtual void run_for(const std::string& /*room*/, Executor executor, std::function<void()> task) {
    run(executor, std::move(task));
  }
  /// Any thread may call this.
  virtual std::unique_ptr<RoomPort> start_room(RoomSetup setup, Room::Output output) = 0;
  /// Hands sessions the datagrams that are waiting, in the middle of a long task on their thread.
  virtual void read_datagrams() {}

  virtual Disk& disk() = 0;

  virtual Instant now() const = 0;
  /// Returns seconds since 1970.
  virtual double unix_time() const = 0;
  /// What the process holds. From any thread.
  virtual size_t memory_bytes() const = 0;
  /// Returns what the executors of sessions and streams have used. Only the sessions' thread may
  /// ask.
  virtual double network_cpu_seconds() const = 0;

  /// Runs `work` as a background job, or at once if it is `light`, and then `then` with its result
  /// on the sessions' thread. The result must be able to hold a fault, which is what an exception
  /// becomes.
  void offload(const std::string& room, bool light, auto work, auto then) {
    if (light) return then(work());
    offload_to(room, Executor::kBackground, std::move(work), std::move(then));
  }
  void offload_to(const std::string& room, Executor executor, auto work, auto then) {
    auto task = [this, work = std::move(work), then = std::move(then)]() mutable {
      using Outcome = decltype(work());
      std::shared_ptr<Outcome> result;
      try {
        result = std::make_shared<Outcome>(work());
      } catch (const std::exception& error) {
        result = std::make_shared<Outcome>(failure_of("the request", error));
      }
      run(Executor::kSessions,
          [result, then = std::move(then)]() mutable { then(std::move(*result)); });
    };
    executor == Executor::kClosing ? run(executor, std::move(task))
                                   : run_for(room, executor, std::move(task));
  }
  /// Frees something large where that holds nobody up.
  void discard(auto bulk) {
    run(Executor::kClosing, [last = std::move(bulk)] { static_cast<void>(last); });
  }
};

/// A request or a reply of up to this size converts in less time than it takes to hand it over.
inline constexpr size_t kLightBytes = 8 * kKiB;

/// One of up to this size is read even by a full server, so that agents can always be removed.
inline constexpr size_t kUnchargedBytes = 64 * kKiB;

}  // namespace hordewire
