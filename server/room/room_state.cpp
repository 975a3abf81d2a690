#include "server/room/room_state.h"

#include "base/assert.h"
#include "proto/schema/patch.h"
#include "proto/schema/validate.h"

namespace hordewire {
namespace {

void answer_nobody(const v1::Reply& /*reply*/) {}

Result<Submission> restore_submission(const stored::Submission& saved) {
  if (auto fault = validate_request(saved.request())) return *fault;
  return Submission{saved.request(), saved.subject(), saved.from_backend()};
}

}  // namespace

void save_submission(const Submission& submission, stored::Submission& out) {
  *out.mutable_request() = submission.request;
  out.set_subject(submission.subject);
  out.set_from_backend(submission.from_backend);
}

RoomState::RoomState(RoomInfo room_info, std::unique_ptr<Simulation> simulation, bool paused)
    : info(std::move(room_info)), simulation_(std::move(simulation)), paused_(paused) {
  info.tick_hz = simulation_->world().settings().tick_hz;
  info.stream_error_m = simulation_->world().settings().stream_error_m;
  info.ground = simulation_->world().level().ground();
}

void RoomState::save(stored::Checkpoint& checkpoint) const {
  checkpoint.set_room(info.name);
  checkpoint.set_room_id(info.id);
  checkpoint.set_snapshot_every(info.snapshot_every);
  checkpoint.set_idle_timeout(info.idle_timeout);
  checkpoint.set_y_down(info.y_down);
  checkpoint.set_paused(paused_);
  simulation_->save(*checkpoint.mutable_simulation());
  checkpoint.set_state_hash(simulation_->state_hash());
  checkpoint.clear_answers();
  replies_.save(*checkpoint.mutable_answers());
  checkpoint.clear_steps();
  for (const PendingStep& step : steps_) {
    stored::PendingStep& saved = *checkpoint.add_steps();
    save_submission(step.submission, *saved.mutable_submission());
    saved.set_ticks_left(step.ticks_left);
  }
}

Result<std::unique_ptr<RoomState>> RoomState::restore(const stored::Checkpoint& checkpoint,
                                                      ExecutorOptions executor_options) {
  if (checkpoint.snapshot_every() == 0) return invalid("", "holds no whole room");
  Result<std::unique_ptr<Simulation>> simulation =
      Simulation::restore(checkpoint.simulation(), executor_options);
  if (!simulation) return simulation.fault();
  auto state = std::make_unique<RoomState>(RoomInfo{.name = checkpoint.room(),
                                                    .snapshot_every = checkpoint.snapshot_every(),
                                                    .idle_timeout = checkpoint.idle_timeout(),
                                                    .y_down = checkpoint.y_down(),
                                                    .id = checkpoint.room_id()},
                                           std::move(*simulation), checkpoint.paused());
  for (const stored::Answer& answer : checkpoint.answers()) state->replies_.restore(answer);
  for (const stored::PendingStep& saved : checkpoint.steps()) {
    const Result<Submission> step = restore_submission(saved.submission());
    if (!step) return step.fault();
    state->serve(*step, answer_nobody);
    if (state->is_stepping()) state->steps_.back().ticks_left = saved.ticks_left();
  }
  return state;
}

std::optional<v1::Error> RoomState::serve(const Submission& submission, ReplyHandler done,
                                          RewoundHits known_hits) {
  last_hits_ = std::move(known_hits);
  if (!(done = replies_.admit(submission, std::move(done), memory))) return {};
  std::shared_ptr<v1::Reply> reply = make_reply();
  SharedReply::Holds holds;
  simulation_->execute(
      submission.request.commands(), *reply,
      [&](size_t bytes) -> MaybeFault {
        const Result<MemoryBudget::Hold> hold = memory.reserve(bytes);
        if (!hold) return hold.fault();
        holds.push_back(*hold);
        return {};
      },
      &last_hits_);
  const v1::Command& first = submission.request.commands(0);
  if (first.has_step() && paused_) {
    steps_.push_back(
        {submission, with_defaults(first.step()).ticks(), std::move(reply), std::move(done)});
    return v1::Error();
  }
  if (first.has_step()) {
    reply->clear_results();
    *reply->mutable_error() =
        to_error({FaultCode::kConflict, "commands[0].step", "the room is running; pause it first"});
  } else if (first.has_pause() || first.has_resume()) {
    paused_ = first.has_pause();
    while (is_stepping()) finish_step();
  }
  for (v1::Outcome& outcome : *reply->mutable_results()) complete(outcome);
  v1::Error error = reply->error();
  done({std::move(reply), std::move(holds)});
  return error;
}

/// Adds what the simulation does not know.
void RoomState::complete(v1::Outcome& outcome) const {
  if (outcome.has_status()) {
    v1::StatusResult& status = *outcome.mutable_status();
    status.set_epoch(info.epoch);
    status.set_clients(clients);
    status.set_paused(paused_);
    status.set_dropped_ticks(dropped_ticks);
    status.set_total_tick_seconds(tick_seconds);
  } else if (outcome.has_get_scene()) {
    v1::Scene& scene = *outcome.mutable_get_scene()->mutable_scene();
    scene.set_room(info.name);
    scene.set_snapshot_every(info.snapshot_every);
    scene.set_paused(paused_);
    if (info.y_down) scene.set_y_down(true);
    if (info.idle_timeout > 0) scene.set_idle_timeout(info.idle_timeout);
  }
}

void RoomState::run_tick() {
  simulation_->step();
  if (is_stepping() && --steps_.front().ticks_left == 0) finish_step();
}

void RoomState::run_live_tick() {
  run_tick();
  if (tick() % info.snapshot_every == 0) simulation_->remember();
}

void RoomState::finish_step() {
  PendingStep& step = steps_.front();
  step.reply->set_tick(tick());
  step.done(std::move(step.reply));
  steps_.pop_front();
}

MaybeFault RoomState::redo(const stored::Entry& entry) {
  HORDEWIRE_REQUIRE(entry.tick() == tick());
  MaybeFault fault;
  if (entry.has_presence()) note_client(entry.presence().subject(), entry.presence().joined());
  if (entry.has_submission()) {
    const Result<Submission> submission = restore_submission(entry.submission());
    if (!submission) return submission.fault();
    // Its id was new then, even if it is still remembered here from an earlier use.
    replies_.forget(*submission);
    if (entry.has_refusal()) {
      v1::Reply reply;
      reply.set_tick(tick());
      *reply.mutable_error() = entry.refusal();
      if (const ReplyHandler keep = replies_.admit(*submission, answer_nobody)) keep(reply);
    } else if (const auto error = serve(*submission, answer_nobody, entry.hits());
               error && error->code() != 0) {
      fault = to_fault(*error);
    }
  }
  // With no space for their entries, clients' comings and goings still took numbers.
  simulation_->skip_events_to(entry.event_seq());
  return fault;
}

void RoomState::describe(RoomStats& stats) const {
  stats.tick = tick();
  stats.tick_hz = info.tick_hz;
  stats.agents = simulation_->world().crowd().size();
  stats.dropped_ticks = dropped_ticks;
  stats.paused = paused_;
}

}  // namespace hordewire
