#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "server/report/tick_times.h"
#include "tests/support/scenario.h"

namespace hordewire {

/// One thing to time.
struct Runner {
  std::string name;
  size_t agents = 0;
  /// Runs one tick, and times the part of it that counts.
  std::function<void(TickTimes&)> tick;
  std::function<std::string()> hash;
  TickTimes times;

  /// Nanoseconds for each agent in the median tick of the second half.
  double cost() const { return per_agent(times.settled_quantile(0.5)); }
  double worst_cost() const { return per_agent(times.quantile(1)); }
  double per_agent(double seconds) const { return 1e9 * seconds / static_cast<double>(agents); }
};

/// The first `untimed` ticks are run at once.
Runner product(std::string name, const std::string& scene, ExecutorOptions executor_options,
               int untimed = 0);
/// DetourCrowd, from the same start and after the same target.
Runner peer(std::string name, const std::string& scene, int untimed = 0);

/// Runs each for 300 ticks, taking turns so that all meet the same noise, and prints their rows.
void race(const std::vector<Runner*>& runners);

/// Prints a ratio beside the figure that it is held to.
void report(std::string_view measure, double value, std::string_view bound, double first_step,
            double goal);

}  // namespace hordewire
