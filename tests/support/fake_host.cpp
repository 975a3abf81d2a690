#include "tests/support/fake_host.h"

namespace hordewire {

class FakeHost::Port final : public RoomPort {
 public:
  Port(FakeHost& host, RoomSetup setup, Room::Output output)
      : host_(host),
        name_(setup.state->info.name),
        room_(std::in_place, std::move(setup), host.now(), std::move(output)) {
    host.rooms.push_back(&*room_);
  }
  ~Port() override { finish(); }

  void end(std::function<void()> then) override {
    if (is_stuck()) return;
    finish();
    then();
  }
  void submit(Submission submission, ReplyHandler done) override {
    if (!is_stuck()) room_->serve(std::move(submission), std::move(done));
  }
  void note_client(const std::string& subject, bool joined, bool watches) override {
    room_->note_client(subject, joined, watches);
  }
  RoomStats stats() const override {
    RoomStats stats;
    room_->describe(stats);
    return stats;
  }
  Instant busy_since() const override {
    return is_stuck() ? host_.stuck_since.at(name_) : Instant::max();
  }

 private:
  bool is_stuck() const { return host_.stuck_since.contains(name_); }
  void finish() {
    if (!room_) return;
    room_->finish();
    std::erase(host_.rooms, &*room_);
    room_.reset();
  }

  FakeHost& host_;
  std::string name_;
  std::optional<Room> room_;
};

std::unique_ptr<RoomPort> FakeHost::start_room(RoomSetup setup, Room::Output output) {
  output.snapshot = [this, epoch = setup.state->info.epoch,
                     publish = output.snapshot](Snapshot& snapshot) {
    if (on_snapshot) on_snapshot(epoch, snapshot);
    publish(snapshot);
  };
  return std::make_unique<Port>(*this, std::move(setup), std::move(output));
}

void FakeHost::run(Executor executor, std::function<void()> task) {
  ++tasks_given[executor];
  if (executor < Executor::kJournal) return at(now_, std::move(task));
  Instant& free_at = executor_free_at_[executor];
  at(free_at = std::max(free_at, now_ + disk_delay()), std::move(task));
}

// A task that ends a room queues others as it goes.
void FakeHost::drop_tasks() {
  while (!tasks_.empty()) tasks_.extract(tasks_.begin());
  executor_free_at_.clear();
}

void FakeHost::pass(Duration span) {
  const auto run_due = [&] {
    while (!tasks_.empty() && tasks_.begin()->first <= now_)
      tasks_.extract(tasks_.begin()).mapped()();
  };
  now_ += span;
  run_due();
  for (Room* room : rooms) room->advance(now_);
  run_due();
}

}  // namespace hordewire
