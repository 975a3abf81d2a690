#pragma once

// What `simulate` and `replay` show of a run.

#include "proto/schema/json.h"
#include "server/cli/picture_file.h"
#include "server/report/tick_times.h"

namespace hordewire {

/// A line on the terminal, for runs that take more than a moment.
class Progress {
 public:
  Progress();
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();
  void show(uint64_t done, uint64_t total);

 private:
  bool terminal_;
  Instant next_;
};

/// The files that a run writes.
class RunFiles {
 public:
  RunFiles(const OutputFlags& flags, uint64_t last_tick) : flags_(flags), last_tick_(last_tick) {}

  MaybeFault open();
  /// Call this once for each tick, when all its commands have been applied.
  MaybeFault record(Simulation& simulation);
  MaybeFault finish(const Simulation& simulation, std::string_view title, bool y_down);

 private:
  const OutputFlags& flags_;
  uint64_t last_tick_;
  PictureFile picture_;
  Trails trails_;
  OutputFile trace_;
  OutputFile events_;
};

/// `more` is added to the JSON, or else follows the text as a line for each member.
void print_run(const Simulation& simulation, const TickTimes& times,
               ExecutorOptions executor_options, bool json,
               const OrderedJson& more = OrderedJson::object());

}  // namespace hordewire
