#include "server/cli/outputs.h"

#include <spdlog/spdlog.h>
#include <unistd.h>

#include "server/report/trace.h"

namespace hordewire {
namespace {

constexpr auto kProgressInterval = std::chrono::milliseconds(250);

}  // namespace

Progress::Progress()
    : terminal_(isatty(STDERR_FILENO) != 0), next_(Clock::now() + kProgressInterval) {}

Progress::~Progress() {
  if (terminal_) std::fputs("\x1b[K", stderr);
}

void Progress::show(uint64_t done, uint64_t total) {
  if (!terminal_ || Clock::now() < next_) return;
  next_ = Clock::now() + kProgressInterval;
  fmt::print(stderr, "tick {} of {}\r", done, total);
}

MaybeFault RunFiles::open() {
  if (auto fault = picture_.open(flags_.picture)) return fault;
  if (auto fault = trace_.open(flags_.trace)) return fault;
  if (trace_) write_trace_header(trace_.stream());
  return events_.open(flags_.events);
}

MaybeFault RunFiles::record(Simulation& simulation) {
  const uint64_t tick = simulation.world().tick();
  if (trace_ && tick % flags_.trace_every == 0) write_trace_rows(trace_.stream(), simulation);
  if (flags_.trail_ticks > 0 && tick + flags_.trail_ticks >= last_tick_)
    trails_.record(simulation.world());
  for (const v1::Event& event : simulation.take_changes().events) {
    if (events_) events_.stream() << to_json(event) << '\n';
  }
  for (const Fault& warning : simulation.take_warnings()) spdlog::warn("{}", warning.text());
  const MaybeFault fault = trace_.check();
  return fault ? fault : events_.check();
}

MaybeFault RunFiles::finish(const Simulation& simulation, std::string_view title, bool y_down) {
  if (auto fault = trace_.close()) return fault;
  if (auto fault = events_.close()) return fault;
  return picture_.draw(simulation, title, y_down, trails_);
}

void print_run(const Simulation& simulation, const TickTimes& times,
               ExecutorOptions executor_options, bool json, const OrderedJson& more) {
  const size_t agents = simulation.world().crowd().size();
  const double ns =
      agents == 0 ? 0 : 1e9 * times.settled_quantile(0.5) / static_cast<double>(agents);
  const auto ms = [&](double share) { return std::round(1e9 * times.quantile(share)) / 1e6; };
  if (json) {
    OrderedJson result{{"ticks", simulation.world().tick()},
                       {"agents", agents},
                       {"state_hash", simulation.state_hash()},
                       {"simd", executor_options.simd->name},
                       {"threads", executor_options.threads},
                       {"tick_ms", {{"p50", ms(0.5)}, {"p99", ms(0.99)}, {"max", ms(1)}}},
                       {"ns_per_agent_tick", std::round(100 * ns) / 100}};
    result.update(more);
    return fmt::print("{}\n", result.dump());
  }
  fmt::print("ticks       {}\nagents      {}\nstate hash  {}\nmachine     {}, threads: {}\n",
             simulation.world().tick(), agents, simulation.state_hash(),
             executor_options.simd->name, executor_options.threads);
  fmt::print("tick        {:.3f} ms (p99 {:.3f}, max {:.3f}); {:.1f} ns an agent\n", ms(0.5),
             ms(0.99), ms(1), ns);
  for (const auto& [key, value] : more.items()) {
    std::string label = key;
    std::ranges::replace(label, '_', ' ');
    fmt::print("{:<11} {}\n", label, value.dump());
  }
}

}  // namespace hordewire
