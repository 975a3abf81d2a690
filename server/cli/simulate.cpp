#include <spdlog/spdlog.h>

#include "server/cli/hardware.h"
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
  const Result<Hardware> hardware = choose_hardware(flags.machine);
  if (!hardware) return hardware.fault();
  Result<LoadedScene> scene = load_scene(flags.scene, *hardware);
  if (!scene) return scene.fault();
  for (const std::string& warning : scene->warnings) spdlog::warn("{}", warning);
  RunFiles files(flags.outputs, flags.ticks);
  if (auto fault = files.open()) return fault;
  const Result<TickTimes> times = run_ticks(*scene->simulation, flags.ticks, files);
  if (!times) return times.fault();
  if (auto fault = files.finish(*scene->simulation, scene->room, scene->level.y_down)) return fault;
  print_run(*scene->simulation, *times, *hardware, flags.outputs.json);
  return {};
}

}  // namespace hordewire
