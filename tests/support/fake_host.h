#pragma once

#include <functional>
#include <map>
#include <vector>

#include "server/hub/host.h"
#include "tests/support/fake_disk.h"

namespace hordewire {

/// Every thread of a server on the test's own, in virtual time.
class FakeHost final : public Host {
 public:
  static constexpr double kUnixTimeAtStart = 1'800'000'000;

  void run(Executor executor, std::function<void()> task) override;
  std::unique_ptr<RoomPort> start_room(RoomSetup setup, Room::Output output) override;
  Disk& disk() override { return files; }
  Instant now() const override { return now_; }
  double unix_time() const override { return kUnixTimeAtStart + to_seconds(now_ - start_); }
  size_t memory_bytes() const override { return memory; }
  double network_cpu_seconds() const override { return 0; }

  void at(Instant time, std::function<void()> task) { tasks_.emplace(time, std::move(task)); }
  void spend(Duration span) { now_ += span; }
  /// Runs what is due by then, and a tick of each room.
  void pass(Duration span);
  void drop_tasks();

  /// In the order of their starting.
  std::vector<Room*> rooms;
  /// Sees each snapshot first.
  std::function<void(uint32_t epoch, const Snapshot&)> on_snapshot;
  size_t memory = 0;
  /// Rooms that neither answer nor end, by name.
  std::map<std::string, Instant> stuck_since;
  std::map<Executor, size_t> tasks_given;
  FakeDisk files;
  /// How long the next task on the disk waits.
  std::function<Duration()> disk_delay = [] { return Duration(); };

 private:
  class Port;

  Instant start_ = Instant() + std::chrono::hours(30 * 24);
  Instant now_ = start_;
  std::multimap<Instant, std::function<void()>> tasks_;
  /// A lane keeps its order.
  std::map<Executor, Instant> executor_free_at_;
};

}  // namespace hordewire
