#include <spdlog/spdlog.h>

#include "server/cli/executor_options.h"
#include "server/cli/outputs.h"

namespace hordewire {
namespace {

Result<TickTimes> run_ticks(Simulation& simulation, uint32_t ticks, RunFiles& files) {
  TickTimes times;
  Progress progress;
  for (uint32_t tick = 0;; ++tick) {
    if (auto fault = files.record(simulation)) return *fault;
    if (tick == ticks) return times;
    times.time([&] { simulation.step(); });
    progress.show(tick, ticks);
  }
}

}  // namespace

MaybeFault simulate(const SimulateFlags& flags) {
  const Result<ExecutorOptions> executor_options = choose_executor_options(flags.machine);
  if (!executor_options) return executor_options.fault();
  Result<LoadedScene> scene = load_scene(flags.scene, *executor_options);
  if (!scene) return scene.fault();
  for (const std::string& warning : scene->warnings) spdlog::warn("{}", warning);
  RunFiles files(flags.outputs, flags.ticks);
  if (auto fault = files.open()) return fault;
  const Result<TickTimes> times = run_ticks(*scene->simulation, flags.ticks, files);
  if (!times) return times.fault();
  if (auto fault = files.finish(*scene->simulation, scene->room, scene->level.y_down)) return fault;
  print_run(*scene->simulation, *times, *executor_options, flags.outputs.json);
  return {};
}

}  // namespace hordewire
