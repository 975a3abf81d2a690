#include "server/room/room.h"

#include <spdlog/spdlog.h>

#include "proto/schema/reflect.h"

namespace hordewire {
namespace {

SharedReply unavailable(std::string why) {
  return error_reply({FaultCode::kUnavailable, "", std::move(why)});
}

}  // namespace

Room::Room(RoomSetup setup, Instant now, Output output)
    : state_(std::move(setup.state)),
      created_(now),
      output_(std::move(output)),
      schedule_(now, state_->info.tick_hz),
      sequence_(state_->tick()),
      footprint_(state_->simulation()) {
  if (setup.journal)
    recorder_.emplace(*state_, std::move(setup.journal), setup.checkpoint_every, now);
  state_->simulation().remember();
  publish_changes();
}

void Room::serve(Submission submission, ReplyHandler done) {
  auto hold = [this, acknowledges = !submission.is_query(),
               handler = std::move(done)](const SharedReply& reply) {
    // A refusal for want of a disk promises nothing, and must not wait for one.
    const bool promises = acknowledges && reply->error().code() != v1::ERROR_CODE_UNAVAILABLE;
    replies_.push_back(
        {promises, [handler, reply](bool stored) {
           handler(stored ? reply
                          : unavailable("the room ended before this was known to be stored"));
         }});
  };
  waiting_.emplace_back(std::move(submission), std::move(hold));
  serve_waiting();
}

void Room::serve_waiting() {
  for (; !waiting_.empty(); waiting_.pop_front()) {
    auto& [submission, done] = waiting_.front();
    const Result<bool> ready = recorder_ ? recorder_->make_space(submission) : true;
    if (ready && !*ready) return;
    const Result<MemoryBudget::Hold> routes =
        state_->memory.reserve(footprint_.route_growth_of(submission.request.commands()));
    if (!ready || !routes) {
      done(error_reply(ready ? routes.fault() : ready.fault()));
    } else if (const auto error = state_->serve(submission, std::move(done)); error && recorder_) {
      recorder_->note_served(submission, *error);
    }
    publish_changes();
  }
}

void Room::advance(Instant now) {
  serve_waiting();
  if (state_->is_stepping()) run_tick();
  const uint64_t dropped_before = schedule_.dropped();
  if (!schedule_.take(now)) return;
  if (!state_->is_paused()) {
    state_->dropped_ticks += schedule_.dropped() - dropped_before;
    run_tick();
  }
  // A paused room goes on publishing: it can still be edited, and lost frames need successors.
  const uint64_t beat = state_->is_paused() ? ++beats_ : state_->tick();
  if (beat % state_->info.snapshot_every == 0) publish_snapshot(now);
  if (recorder_) recorder_->handle_time(now);
}

void Room::run_tick() {
  state_->run_live_tick();
  if (recorder_) recorder_->note_tick();
  publish_changes();
}

void Room::note_client(const std::string& subject, bool joined, bool watches) {
  state_->clients += joined ? 1 : -1;
  if (watches) watchers_ += joined ? 1 : -1;
  state_->note_client(subject, joined);
  if (recorder_) recorder_->note_client(subject, joined);
  publish_changes();
}

void Room::describe(RoomStats& stats) const {
  state_->describe(stats);
  stats.disk_is_failing = recorder_ && recorder_->is_failing();
}

void Room::finish() {
  for (const auto& [submission, done] : std::exchange(waiting_, {}))
    done(unavailable("the room is ending"));
  if (state_->is_stepping()) {  // A request tells the journal where the steps were cut.
    Submission pause;
    pause.request.add_commands()->mutable_pause();
    serve(std::move(pause), [](const v1::Reply&) {});
  }
  publish_changes();
  if (recorder_) recorder_->finish();
}

void Room::publish_changes() {
  Simulation& live = state_->simulation();
  for (const Fault& warning : live.take_warnings())
    spdlog::warn("room {}: {}", state_->info.name, warning.text());
  if (const size_t bytes = footprint_.bytes(); std::exchange(bytes_promised_, bytes) != bytes)
    promise_ = state_->memory.promise(bytes);
  Changes changes = live.take_changes();
  if (watchers_ > 0) add_deaths(changes, snapshot_);
  if (const auto update = describe_changes(live, changes))
    output_.scene_update(scene_.encode(*update));
  std::vector<Journal::News> news = std::exchange(replies_, {});
  if (!news.empty()) output_.before_replies();
  if (!changes.events.empty()) {
    const auto batch = std::make_shared<const EventBatch>(
        state_->info.epoch, std::move(changes.events), std::move(changes.places),
        places_of(live.world().targets()));
    news.insert(news.begin(), {false, [publish = output_.events, batch](bool) { publish(batch); }});
  }
  if (recorder_) return recorder_->commit(std::move(news));
  for (const Journal::News& item : news) item.tell(true);
}

void Room::publish_snapshot(Instant now) {
  ++sequence_;
  state_->simulation().remember();
  if (watchers_ == 0) {
    snapshot_ = {};
    return;
  }
  capture(simulation().world(), snapshot_);
  snapshot_.sequence = sequence_;
  snapshot_.is_paused = state_->is_paused() && !state_->is_stepping();
  snapshot_.newest_id = static_cast<uint32_t>(simulation().world().ids_used());
  snapshot_.time_us = std::chrono::duration_cast<std::chrono::microseconds>(now - created_).count();
  output_.snapshot(snapshot_);
  for (Snapshot::Population& layer : snapshot_.layers) layer.deaths.clear();
}

}  // namespace hordewire
