#include "server/room/room_thread.h"

#include "server/room/failure.h"

namespace hordewire {

RoomThread::RoomThread(RoomSetup setup, Instant start, Room::Output output)
    : on_failure_(output.failure),
      room_(std::in_place, timed(std::move(setup)), start, sharing_stats(std::move(output))) {
  share_stats();
  thread_ = std::jthread([this](const std::stop_token& stop) { run(stop); });
}

RoomSetup RoomThread::timed(RoomSetup setup) {
  setup.state->simulation().observe_phases([this](Phase phase) {
    const Instant began = std::exchange(phase_began_, Clock::now());
    stats_.phase_seconds[size_t(phase)] += to_seconds(phase_began_ - began);
  });
  return setup;
}

Room::Output RoomThread::sharing_stats(Room::Output output) {
  output.before_replies = [this] { share_stats(); };
  return output;
}

// Waking the room costs more than a player's move does. A few may wait, but not so many that their
// sender runs out of requests in flight.
void RoomThread::enqueue(bool urgent, auto&&... item) {
  constexpr size_t kMostLeftWaiting = 16;
  std::unique_lock lock(mutex_);
  inbox_.add(std::forward<decltype(item)>(item)...);
  if (!urgent && ++left_waiting_ < kMostLeftWaiting) return;
  lock.unlock();
  wake_.notify_one();
}

void RoomThread::submit(Submission submission, ReplyHandler done) {
  const bool urgent = submission.awaited;
  enqueue(urgent, std::move(submission), std::move(done));
}

void RoomThread::note_client(const std::string& subject, bool joined, bool watches) {
  enqueue(true, Inbox::Presence{subject, joined, watches});
}

RoomStats RoomThread::stats() const {
  const std::lock_guard lock(mutex_);
  return shared_stats_;
}

void RoomThread::end(std::function<void()> then) {
  std::unique_lock lock(mutex_);
  const bool has_ended = has_ended_;
  if (!has_ended) on_end_ = then;
  lock.unlock();
  has_ended ? then() : void(thread_.request_stop());
}

void RoomThread::run(const std::stop_token& stop) {
  try {
    serve_until(stop);
    room_.reset();
  } catch (const std::exception& error) {
    // Its state may be half changed, so no checkpoint is taken of it.
    room_.reset();
    on_failure_(failure_of("the room", error));
  }
  std::unique_lock lock(mutex_);
  busy_since_ = Instant::max();
  has_ended_ = true;
  const std::function<void()> then = std::move(on_end_);
  lock.unlock();
  if (then) then();
}

void RoomThread::serve_until(const std::stop_token& stop) {
  while (!stop.stop_requested()) {
    serve_inbox(stop);
    advance();
  }
  serve_inbox(stop);
  busy_since_ = Instant::max();
  room_->finish();
}

void RoomThread::serve_inbox(const std::stop_token& stop) {
  busy_since_.store(Instant::max(), std::memory_order_relaxed);
  std::unique_lock lock(mutex_);
  if (room_->deadline() > Clock::now()) {
    wake_.wait_until(lock, stop, room_->deadline(), [&] { return !inbox_.empty(); });
  }
  std::vector<Inbox::Item> items = inbox_.take();
  left_waiting_ = 0;
  lock.unlock();
  for (Inbox::Item& item : items) {
    busy_since_.store(Clock::now(), std::memory_order_relaxed);
    if (const auto* client = std::get_if<Inbox::Presence>(&item)) {
      room_->note_client(client->subject, client->joined, client->watches);
      continue;
    }
    Inbox::Request& request = std::get<Inbox::Request>(item);
    room_->serve(std::move(request.submission),
                 [handlers = std::move(request.handlers)](const SharedReply& reply) {
                   for (const ReplyHandler& merged : handlers) merged(reply);
                 });
  }
}

void RoomThread::advance() {
  const Instant due = room_->deadline();
  const uint64_t tick = room_->state().tick();
  const Instant began = phase_began_ = Clock::now();
  busy_since_.store(began, std::memory_order_relaxed);
  room_->advance(began);
  if (room_->state().tick() == tick) return;
  stats_.tick_seconds.add(to_seconds(Clock::now() - began));
  room_->state().tick_seconds = stats_.tick_seconds.sum;
  if (!room_->state().is_paused() && due != Instant::min())
    stats_.late_seconds.add(to_seconds(began - due));
  share_stats();
}

void RoomThread::share_stats() {
  room_->describe(stats_);
  const std::lock_guard lock(mutex_);
  shared_stats_ = stats_;
}

}  // namespace hordewire
