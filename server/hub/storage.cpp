#include "server/hub/storage.h"

#include <spdlog/spdlog.h>

#include "base/file.h"
#include "base/text.h"
#include "server/room/replay.h"

namespace hordewire {
namespace {

stored::Answers only(const stored::Answer& answer) {
  stored::Answers answers;
  *answers.add_answers() = answer;
  return answers;
}

void log_recovery(Replay& replay, Duration taken) {
  const std::string& name = replay.state().info.name;
  for (const std::string& warning : replay.take_warnings())
    spdlog::warn("room {}: {}", name, warning);
  if (const auto& version = replay.other_version()) {
    spdlog::info("room {}: stored by simulation version {}, and this is {}, so agents plan afresh",
                 name, *version, kSimulationVersion);
  }
  if (const auto& mismatch = replay.mismatch()) {
    spdlog::warn(
        "room {}: every edit is back, but the crowd differs from the stored one at tick {}", name,
        mismatch->tick);
  }
  spdlog::info("room {}: recovered at tick {} in {:.3f} s", name, replay.last_tick(),
               to_seconds(taken));
}

void keep_torn_tail(const RoomFolder& folder, const Replay& replay) {
  if (replay.torn_tail().empty()) return;
  const Result<FilePath> kept = folder.keep_torn_tail(replay.position(), replay.torn_tail());
  spdlog::warn("the torn tail {}", kept ? "is kept in " + printable_path(*kept)
                                        : "could not be kept: " + kept.fault().text());
}

/// Marks a room whose history is wanted, and returns whether it is. A folder of a release that made
/// no such mark shows its history by having several checkpoints.
bool settle_history(const RoomFolder& folder, const Replay& replay, bool asked) {
  const Result<RoomFolder::Contents> contents = folder.contents();
  if (!contents) return true;
  if (!asked && !contents->keeps_history &&
      (!replay.other_version() || contents->checkpoints.size() == 1)) {
    return false;
  }
  if (const MaybeFault fault = contents->keeps_history ? MaybeFault() : folder.mark_history())
    spdlog::warn("{}", fault->text());
  if (!asked) {
    spdlog::info("{}: its history is kept until the file {} is deleted from it",
                 printable_path(folder.path()), RoomFolder::kHistoryMark);
  }
  return true;
}

}  // namespace

Result<std::unique_ptr<Storage>> Storage::open(Host& host, const Settings& settings) {
  Result<std::unique_ptr<StateDir>> dir =
      StateDir::open(host.disk(), settings.state_dir, settings.keep_history);
  if (!dir) return dir.fault();
  return std::make_unique<Storage>(host, settings, std::move(*dir));
}

Result<Storage::Recovered> Storage::recover() {
  const Result<std::vector<RoomFolder>> folders = dir_->rooms();
  if (!folders) return folders.fault();
  Result<stored::Answers> answers = dir_->answers();
  if (!answers) return answers.fault();
  std::vector<Replay> replays;
  for (const RoomFolder& folder : *folders) {
    const Instant began = host_.now();
    Result<Replay> replay = Replay::recover(folder, settings_.executor_options);
    if (!replay) return replay.fault();
    const std::string& name = replay->state().info.name;
    if (const FilePath own = dir_->folder_of(name).path(); own != folder.path()) {
      return invalid(printable_path(folder.path()),
                     fmt::format("holds the room {}, which belongs in {}; move it there, or out of "
                                 "the state directory",
                                 in_quotes(name), printable_path(own)));
    }
    log_recovery(*replay, host_.now() - began);
    replays.push_back(std::move(*replay));
  }
  Recovered found{.answers = std::move(*answers)};
  for (Replay& replay : replays) {
    RoomSetup& setup = found.rooms.emplace_back(RoomSetup{replay.take_state()});
    const RoomFolder folder = dir_->folder_of(setup.state->info.name);
    dir_->tidy(folder);
    keep_torn_tail(folder, replay);
    const bool keeps_history = settle_history(folder, replay, settings_.keep_history);
    if (const MaybeFault fault = start_journal(setup, replay.position(), keeps_history)) {
      spdlog::error("{}; edits are refused until a checkpoint can be written", fault->text());
    }
    dir_->forget_accepted_loss(folder);
    setup.state->simulation().count_all_as_changed();
  }
  return found;
}

MaybeFault Storage::start_journal(RoomSetup& setup, uint64_t position, bool keeps_history) {
  const auto on = [&host = host_](Executor executor) {
    return [&host, executor](std::function<void()> task) { host.run(executor, std::move(task)); };
  };
  setup.checkpoint_every = settings_.checkpoint_every;
  setup.journal = std::make_shared<Journal>(
      dir_->folder_of(setup.state->info.name), position, keeps_history,
      DiskExecutors{on(Executor::kJournal), on(Executor::kSyncs), on(Executor::kCheckpoints)});
  const auto checkpoint = std::make_shared<stored::Checkpoint>();
  setup.state->save(*checkpoint);
  return setup.journal->start(checkpoint);
}

Result<RoomSetup> Storage::add(std::unique_ptr<RoomState> state, const stored::Answer& answer) {
  RoomSetup setup{std::move(state)};
  const std::string& name = setup.state->info.name;
  if (auto fault = dir_->prepare(name, only(answer))) return *fault;
  const MaybeFault fault = start_journal(setup, 0, settings_.keep_history);
  if (!fault) return setup;
  dir_->abandon(name);
  return *fault;
}

MaybeFault Storage::remove(const std::string& room, const stored::Answer& answer) {
  return dir_->retire(room, only(answer));
}

}  // namespace hordewire
