#include "server/room/replay.h"

#include <fmt/format.h>

#include "base/file.h"
#include "proto/schema/validate.h"

namespace hordewire {
namespace {

// Opening it without what is unknown would lose that for good at the next checkpoint.
std::string from_a_newer_release(const Fault& unknown_field) {
  return "uses a feature of a newer release: " + unknown_field.message;
}

}  // namespace

Result<std::vector<uint64_t>> Replay::checkpoints_in(const RoomFolder& folder) {
  const Result<RoomFolder::Contents> contents = folder.contents();
  if (!contents) return contents.fault();
  if (!contents->checkpoints.empty()) return contents->checkpoints;
  if (contents->segments.empty())
    return invalid(printable_path(folder.path()),
                   "is not the folder of a stored room, which is STATE_DIR/ROOM");
  return Fault{FaultCode::kUnavailable, printable_path(folder.path()),
               "has a journal, but its checkpoint is missing"};
}

Result<Replay> Replay::from_checkpoint(const RoomFolder& folder, uint64_t position,
                                       ExecutorOptions executor_options) {
  const Result<RoomFolder::Contents> contents = folder.contents();
  if (!contents) return contents.fault();
  const Result<stored::Checkpoint> checkpoint = folder.read_checkpoint(position);
  if (!checkpoint) return checkpoint.fault();
  if (const MaybeFault fault = check_fields_are_known(*checkpoint)) {
    return invalid(printable_path(folder.checkpoint_path(position)), from_a_newer_release(*fault));
  }
  Result<std::unique_ptr<RoomState>> state = RoomState::restore(*checkpoint, executor_options);
  if (!state) {
    return Fault{FaultCode::kUnavailable, printable_path(folder.checkpoint_path(position)),
                 state.fault().text()};
  }
  Replay replay(std::move(*state), JournalReader(folder, contents->segments, position));
  if (const uint32_t version = checkpoint->simulation().version(); version != kSimulationVersion)
    replay.other_version_ = version;
  if (auto fault = replay.survey(replay.reader_)) return *fault;
  replay.compare(checkpoint->state_hash());
  return replay;
}

MaybeFault Replay::survey(JournalReader reader) {
  last_tick_ = state_->tick();
  for (stored::Entry entry;;) {
    const Result<bool> found = reader.next(entry);
    if (!found) return found.fault();
    if (!*found) break;
    if (entry.tick() < std::exchange(last_tick_, entry.tick()))
      return reader.segment().fault_here("the record before this goes back in time");
    if (const MaybeFault fault = check_fields_are_known(entry))
      return reader.segment().fault_here("the record before this " + from_a_newer_release(*fault));
    if (const uint32_t version = reader.segment().header().simulation_version();
        version != kSimulationVersion)
      other_version_ = version;
  }
  end_position_ = reader.position();
  torn_tail_ = reader.torn_tail();
  ends_in_an_emptied_segment_ = reader.ends_in_an_emptied_segment();
  if (reader.warning()) warnings_.push_back(*reader.warning());
  return {};
}

// A checkpoint is written only once the segment that follows it has been drafted. So if there is
// neither that nor any later entry, files have been lost.
MaybeFault Replay::check_for_loss(const RoomFolder& folder, uint64_t checkpoint) const {
  const Result<RoomFolder::Contents> contents = folder.contents();
  if (!contents) return contents.fault();
  const bool is_there = end_position_ > checkpoint ||
                        std::ranges::count(contents->segments, checkpoint) > 0 ||
                        std::ranges::count(contents->drafted_segments, checkpoint) > 0;
  if (contents->accepts_loss || (is_there && !ends_in_an_emptied_segment_)) return {};
  return Fault{FaultCode::kUnavailable, printable_path(folder.segment_path(end_position_)),
               fmt::format("is missing or empty, and with it any edits that followed; put it back, "
                           "or to start without them, make an empty file called {} beside it",
                           RoomFolder::kLossMark)};
}

Result<Replay> Replay::recover(const RoomFolder& folder, ExecutorOptions executor_options) {
  const Result<std::vector<uint64_t>> checkpoints = checkpoints_in(folder);
  if (!checkpoints) return checkpoints.fault();
  Result<Replay> replay = from_checkpoint(folder, checkpoints->back(), executor_options);
  if (!replay) return replay;
  if (auto fault = replay->check_for_loss(folder, checkpoints->back())) return *fault;
  for (RoomState& state = replay->state();; state.run_tick()) {
    if (auto fault = replay->finish_tick()) return *fault;
    // A checkpoint that nothing follows is written again as it was, with its untold events.
    if (replay->position() > checkpoints->back()) state.simulation().take_changes();
    state.simulation().take_warnings();
    if (state.tick() >= replay->last_tick()) return replay;
  }
}

MaybeFault Replay::finish_tick() {
  while (next_ || reader_.position() < end_position_) {
    if (!next_) {
      const Result<bool> found = reader_.next(next_.emplace());
      if (!found) return found.fault();
      if (!*found)
        return reader_.segment().fault_here("it has been cut short while it was being read");
    }
    if (next_->tick() > state_->tick()) break;
    const stored::Entry entry = *std::exchange(next_, std::nullopt);
    if (entry.has_state_hash()) compare(entry.state_hash());
    if (const MaybeFault fault = state_->redo(entry)) {
      warnings_.push_back(fmt::format("a request of tick {} cannot be applied again: {}",
                                      entry.tick(), fault->text()));
    }
  }
  return {};
}

void Replay::compare(const std::string& stored_hash) {
  if (other_version_ || mismatch_) return;
  ++hashes_compared_;
  const std::string hash = state_->simulation().state_hash();
  if (hash != stored_hash) mismatch_ = {state_->tick(), stored_hash, hash, last_agreed_tick_};
  last_agreed_tick_ = state_->tick();
}

}  // namespace hordewire
