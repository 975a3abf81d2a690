#include "tests/bench/race.h"

#include "tests/bench/detour_peer.h"

namespace hordewire {
namespace {

constexpr int kTicks = 300;
/// Long enough that the median tick of a turn finds its data in the cache, as in a real room.
constexpr int kTicksInTurn = 10;

}  // namespace

Runner product(std::string name, const std::string& scene, ExecutorOptions executor_options,
               int untimed) {
  const auto scenario = std::make_shared<Scenario>(scene, executor_options);
  scenario->run_ticks(untimed);
  return {std::move(name), scenario->world().crowd().size(),
          [scenario](TickTimes& times) { times.time([&] { scenario->simulation().step(); }); },
          [scenario] { return scenario->hash(); }};
}

Runner peer(std::string name, const std::string& scene, int untimed) {
  const auto targets = std::make_shared<Scenario>(scene);
  const Bodies start = targets->bodies();
  targets->call("despawn", R"({"agents": {"all": true}})");
  const auto crowd = std::make_shared<DetourPeer>(start);
  const auto tick = [targets, crowd](TickTimes& times) {
    targets->run_ticks(1);
    crowd->aim(targets->target());
    times.time([&] { crowd->update(); });
  };
  for (TickTimes ignored; untimed-- > 0;) tick(ignored);
  return {std::move(name), start.size(), tick, [] { return std::string(); }};
}

void race(const std::vector<Runner*>& runners) {
  for (int done = 0; done < kTicks; done += kTicksInTurn) {
    for (Runner* runner : runners) {
      for (int i = 0; i < kTicksInTurn; ++i) runner->tick(runner->times);
    }
  }
  for (const Runner* runner : runners) {
    fmt::print("  {:<36}{:>9} agents{:>9.1f} ns each{:>9.2f} ms a tick  {}\n", runner->name,
               runner->agents, runner->cost(), 1e3 * runner->times.settled_quantile(0.5),
               runner->hash());
  }
}

void report(std::string_view measure, double value, std::string_view bound, double first_step,
            double goal) {
  const bool met = bound == ">=" ? value >= first_step : value <= first_step;
  fmt::print("{:<58}{:>8.3f}  {} {:<5} {:<7} goal {}\n", measure, value, bound, first_step,
             met ? "met" : "MISSED", goal);
  std::fflush(stdout);
}

}  // namespace hordewire
