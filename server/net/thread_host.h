#pragma once

#include <atomic>
#include <boost/asio/thread_pool.hpp>
#include <numbers>

#include "server/hub/host.h"
#include "server/net/asio.h"
#include "server/net/fair_pool.h"
#include "server/net/machine.h"
#include "server/room/room_thread.h"

namespace hordewire {

/// Real threads and clocks.
class ThreadHost final : public Host {
 public:
  ThreadHost(asio::io_context& sessions, bool uses_disk, std::function<void()> read_datagrams)
      : sessions_(sessions), read_datagrams_(std::move(read_datagrams)) {
    if (uses_disk) disk_pools_.emplace();
  }

  void run(Executor executor, std::function<void()> task) override {
    if (executor == Executor::kSessions) return asio::post(sessions_, std::move(task));
    if (executor == Executor::kBackground || executor == Executor::kMaking)
      return run_for("", executor, std::move(task));
    if (executor == Executor::kClosing) return asio::post(closing_, std::move(task));
    if (executor == Executor::kJournal) return asio::post(disk_pools_->journal, std::move(task));
    if (executor == Executor::kSyncs) return asio::post(disk_pools_->syncs, std::move(task));
    if (executor == Executor::kCheckpoints)
      return asio::post(disk_pools_->checkpoints, std::move(task));
    asio::post(streams_, [this, work = std::move(task)] {
      work();
      streams_cpu_seconds_ = thread_cpu_seconds();
    });
  }

  void run_for(const std::string& room, Executor executor, std::function<void()> task) override {
    (executor == Executor::kBackground ? background_ : making_).run(room, std::move(task));
  }

  // Rooms that tick at the same instant make each other wait. Steps of the golden ratio spread any
  // number of them evenly over the tick.
  std::unique_ptr<RoomPort> start_room(RoomSetup setup, Room::Output output) override {
    const double hz = setup.state->info.tick_hz;
    const double phase =
        std::numbers::phi * static_cast<double>(rooms_started_++) - to_seconds(now() - began_) * hz;
    const Instant start = now() + from_seconds((phase - std::floor(phase)) / hz);
    return std::make_unique<RoomThread>(std::move(setup), start, std::move(output));
  }

  void read_datagrams() override { read_datagrams_(); }

  Disk& disk() override { return real_disk(); }

  Instant now() const override { return Clock::now(); }
  double unix_time() const override {
    return std::chrono::duration<double>(std::chrono::system_clock::now().time_since_epoch())
        .count();
  }
  size_t memory_bytes() const override { return resident_memory_bytes(); }

  double network_cpu_seconds() const override {
    return thread_cpu_seconds() + streams_cpu_seconds_;
  }

  /// Waits for the jobs that have been queued.
  void finish() {
    making_.join();
    closing_.join();
    background_.join();
    streams_.join();
    if (!disk_pools_) return;
    for (auto* pool : {&disk_pools_->journal, &disk_pools_->syncs, &disk_pools_->checkpoints})
      pool->join();
  }

 private:
  struct DiskPools {
    DiskPools() : journal(1), syncs(4), checkpoints(1) {}
    asio::thread_pool journal;
    /// Syncs that overlap share the file system's own commits.
    asio::thread_pool syncs;
    asio::thread_pool checkpoints;
  };

  asio::io_context& sessions_;
  std::function<void()> read_datagrams_;
  std::atomic<double> streams_cpu_seconds_ = 0;
  asio::thread_pool streams_{1};
  FairPool background_{16};
  FairPool making_{8};
  asio::thread_pool closing_{2};
  std::optional<DiskPools> disk_pools_;
  Instant began_ = Clock::now();
  std::atomic<uint64_t> rooms_started_ = 0;
};

}  // namespace hordewire
