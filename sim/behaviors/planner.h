#pragma once

#include <vector>

#include "sim/agent_events.h"
#include "sim/route/traffic.h"
#include "sim/step.h"

namespace hordewire {

/// The decisions that come before steering: whom an agent is after, what it knows of them, and by
/// which course it goes. An agent with nothing to watch for decides only on staggered steps.
class Planner {
 public:
  /// Makes the next step look at every agent's `kReplan`.
  void expect_replans() { replans_expected_ = true; }
  void plan(const Step& step, const Routes& routes, const Traffic& traffic, AgentEvents& events);
  /// Tells both which fields the last plan followed or missed, and where it found jams.
  void report_demands(const Step& step, Routes& routes, Traffic& traffic);
  static void transfer(auto& self, auto& archive) {
    archive(self.replans_expected_, self.had_walls_);
  }

 private:
  /// What one range's agents produced.
  struct Output {
    std::vector<RouteDemand> demands;
    AgentEvents events;
  };

  bool replans_expected_ = false;
  bool had_walls_ = false;
  std::vector<Output> outputs_;
};

}  // namespace hordewire
