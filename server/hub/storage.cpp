#include "server/hub/storage.h"

#include <spdlog/spdlog.h>

#include "proto/base/text.h"
#include "server/room/replay.h"
#include "server/scene/file.h"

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
    Result<Replay> replay = Replay::recover(folder, settings_.hardware);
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
    dir_->tidy(dir_->folder_of(setup.state->info.name));
    if (const MaybeFault fault = start_journal(setup, replay.position())) {
      spdlog::error("{}; edits are refused until a checkpoint can be written", fault->text());
    }
    setup.state->simulation().count_all_as_changed();
  }
  return found;
}

MaybeFault Storage::start_journal(RoomSetup& setup, uint64_t position) {
  const auto on = [&host = host_](Lane lane) {
    return [&host, lane](std::function<void()> task) { host.run(lane, std::move(task)); };
  };
  setup.checkpoint_every = settings_.checkpoint_every;
  setup.journal = std::make_shared<Journal>(
      dir_->folder_of(setup.state->info.name), position, settings_.keep_history,
      DiskLanes{on(Lane::kJournal), on(Lane::kSyncs), on(Lane::kCheckpoints)});
  const auto checkpoint = std::make_shared<stored::Checkpoint>();
  setup.state->save(*checkpoint);
  return setup.journal->start(checkpoint);
}

Result<RoomSetup> Storage::add(std::unique_ptr<RoomState> state, const stored::Answer& answer) {
  RoomSetup setup{std::move(state)};
  const std::string& name = setup.state->info.name;
  if (auto fault = dir_->prepare(name, only(answer))) return *fault;
  const MaybeFault fault = start_journal(setup, 0);
  if (!fault) return setup;
  dir_->abandon(name);
  return *fault;
}

MaybeFault Storage::remove(const std::string& room, const stored::Answer& answer) {
  return dir_->retire(room, only(answer));
}

}  // namespace hordewire
