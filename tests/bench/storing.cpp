#include <csignal>
#include <thread>

#include "proto/schema/call.h"
#include "tests/bench/race.h"
#include "tests/bench/serving.h"
#include "tests/e2e/programs.h"
#include "tests/support/scenario.h"

namespace hordewire {
namespace {

constexpr int kMovedTargets = 64;
constexpr int kTurns = 20;
constexpr int kTicksInATurn = 30;

Vec2 place_of(int target, uint64_t tick) {
  const int row = target / 8;
  return Vec2{target % 8 - 3.5, row - 3.5} * 55 +
         direction_at(0.37 * target + static_cast<double>(tick) / 1000) * 20;
}

/// A server whose room runs only in its turns.
class Contender {
 public:
  explicit Contender(std::vector<std::string> arguments)
      : server(std::move(arguments)), backend_({.server = server.address(), .watch = false}) {}

  void take_turn() {
    const uint64_t first = backend_.call(*parse_call("resume", "")).tick();
    const Instant start = Clock::now();
    for (int tick = 0; tick < kTicksInATurn; ++tick) {
      for (int target = 0; target < kMovedTargets; ++target) {
        v1::MoveTarget move;
        move.set_id(fmt::format("p{}", target));
        assign(*move.mutable_position(), place_of(target, first + tick));
        backend_.report_move(move);
      }
      backend_.poll();
      std::this_thread::sleep_until(start + from_seconds((tick + 1) / 30.0));
    }
    backend_.call(*parse_call("pause", ""));
  }
  v1::StatusResult status() { return backend_.call(*parse_call("status", "")).results(0).status(); }
  double mean_tick_seconds() {
    return status().total_tick_seconds() / static_cast<double>(status().tick());
  }

  LiveServer server;

 private:
  Client backend_;
};

}  // namespace

void cost_of_storing(ExecutorOptions /*one*/) {
  const TempDir dir;
  std::string toml = "paused = true" + horde_in(100'000, {}, 252);
  for (int i = 0; i < kMovedTargets; ++i) toml += target_at(place_of(i, 0), fmt::format("p{}", i));
  const std::string scene = dir.write("horde.toml", toml);
  Contender bare({"serve", scene});
  // A checkpoint that falls due in a pause is not timed, so there are many more than by default.
  Contender stored({"serve", scene, "--state-dir", dir / "often", "--checkpoint-seconds", "2.5",
                    "--keep-history"});
  for (int turn = 0; turn < kTurns; ++turn) {
    bare.take_turn();
    stored.take_turn();
  }
  const auto files = std::distance(std::filesystem::directory_iterator(dir / "often/horde"), {});
  fmt::print("  mean tick {:.2f} ms with, over {} checkpoints, and {:.2f} ms without\n",
             1e3 * stored.mean_tick_seconds(), files / 2 - 1, 1e3 * bare.mean_tick_seconds());
  report("B12 mean tick with a state directory over without",
         stored.mean_tick_seconds() / bare.mean_tick_seconds(), "<=", 1.1, 1.02);
  report("B12 dropped ticks", static_cast<double>(stored.status().dropped_ticks()), "<=", 0, 0);

  Contender doomed({"serve", scene, "--state-dir", dir / "once"});
  for (int turn = 0; turn < 10; ++turn) doomed.take_turn();
  const v1::StatusResult before = doomed.status();
  doomed.server.stop(SIGKILL);
  const Instant began = Clock::now();
  Contender recovered({"serve", "--state-dir", dir / "once"});
  if (recovered.status().state_hash() != before.state_hash())
    throw std::runtime_error("the room came back changed");
  const double seconds = to_seconds(Clock::now() - began);
  fmt::print("  {} ticks redone, and a reply given, in {:.2f} s from the start\n", before.tick(),
             seconds);
  report("B12 recovery over the play that it redoes",
         seconds * 30 / static_cast<double>(before.tick()), "<=", 0.5, 0.2);
}

}  // namespace hordewire
