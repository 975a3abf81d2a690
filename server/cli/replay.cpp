#include "server/room/replay.h"

#include <spdlog/spdlog.h>

#include "base/text.h"
#include "server/cli/executor_options.h"
#include "server/cli/outputs.h"

namespace hordewire {
namespace {

/// The oldest, or with `--from`, the newest that is not after it.
Result<uint64_t> choose_checkpoint(const RoomFolder& folder, std::optional<uint64_t> from) {
  const Result<std::vector<uint64_t>> positions = Replay::checkpoints_in(folder);
  if (!positions) return positions.fault();
  size_t low = 0;
  for (size_t high = from ? positions->size() : 1; high - low > 1;) {
    const size_t middle = (low + high) / 2;
    const Result<stored::Checkpoint> checkpoint = folder.read_checkpoint((*positions)[middle]);
    if (!checkpoint) return checkpoint.fault();
    (checkpoint->simulation().tick() <= *from ? low : high) = middle;
  }
  return (*positions)[low];
}

MaybeFault check_range(Replay& replay, const ReplayFlags& flags) {
  const uint64_t first = replay.state().tick();
  for (const auto& [flag, tick] : {std::pair("--from", flags.from), {"--to", flags.to}}) {
    if (!tick || (first <= *tick && *tick <= replay.last_tick())) continue;
    return invalid(
        flag,
        *tick < first
            ? fmt::format(
                  "what is stored starts at tick {}; serve with --keep-history to keep more", first)
            : fmt::format("what is stored ends at tick {}", replay.last_tick()));
  }
  if (!flags.verify || !replay.other_version()) return {};
  return invalid(
      "--verify",
      fmt::format(
          "cannot compare hashes: the room was stored by simulation version {}, and this is "
          "version {}; use the release that stored it, or --from a tick after the upgrade",
          *replay.other_version(), kSimulationVersion));
}

Result<TickTimes> redo_ticks(Replay& replay, const ReplayFlags& flags, uint64_t last,
                             RunFiles& files) {
  TickTimes times;
  Progress progress;
  for (RoomState& state = replay.state();; times.time([&] { state.run_tick(); })) {
    if (auto fault = replay.finish_tick()) return *fault;
    for (const std::string& warning : replay.take_warnings()) spdlog::warn("{}", warning);
    if (state.tick() < flags.from.value_or(0)) {
      state.simulation().take_changes();
    } else if (auto fault = files.record(state.simulation())) {
      return *fault;
    }
    if (state.tick() >= last || (flags.verify && replay.mismatch())) return times;
    progress.show(state.tick(), last);
  }
}

std::string describe(const Replay::Mismatch& mismatch) {
  const std::string agreed =
      mismatch.last_agreed_tick
          ? fmt::format("; they last agreed at tick {}", *mismatch.last_agreed_tick)
          : "";
  return fmt::format("tick {} differs: the stored hash is {} and the replay's is {}{}",
                     mismatch.tick, printable(mismatch.stored_hash), mismatch.replayed_hash,
                     agreed);
}

}  // namespace

MaybeFault replay(const ReplayFlags& flags) {
  const Result<ExecutorOptions> executor_options = choose_executor_options(flags.machine);
  if (!executor_options) return executor_options.fault();
  if (flags.from && flags.to && *flags.to < *flags.from) return invalid("--to", "is before --from");
  const RoomFolder folder(real_disk(), flags.folder);
  const Result<uint64_t> start = choose_checkpoint(folder, flags.from);
  if (!start) return start.fault();
  Result<Replay> run = Replay::from_checkpoint(folder, *start, *executor_options);
  if (!run) return run.fault();
  if (auto fault = check_range(*run, flags)) return fault;
  if (const auto& version = run->other_version()) {
    spdlog::warn("stored by simulation version {}, and this is {}, so the crowd may move otherwise",
                 *version, kSimulationVersion);
  }
  const RoomState& state = run->state();
  const uint64_t first = flags.from.value_or(state.tick());
  const uint64_t last = flags.to.value_or(run->last_tick());
  RunFiles files(flags.outputs, last);
  if (auto fault = files.open()) return fault;
  const Result<TickTimes> times = redo_ticks(*run, flags, last, files);
  if (!times) return times.fault();
  if (auto fault = files.finish(state.simulation(), state.info.name, state.info.y_down))
    return fault;
  if (run->mismatch() && flags.verify)
    return Fault{FaultCode::kUnavailable, "", describe(*run->mismatch())};
  if (run->mismatch()) spdlog::warn("{}", describe(*run->mismatch()));
  OrderedJson more{{"first_tick", first}};
  if (flags.verify) more["hashes_verified"] = run->hashes_compared();
  print_run(state.simulation(), *times, *executor_options, flags.outputs.json, more);
  return {};
}

}  // namespace hordewire
