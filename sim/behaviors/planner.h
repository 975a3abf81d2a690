#pragma once

#include <vector>

#include "sim/nav/traffic.h"
#include "sim/state/agent_events.h"
#include "sim/state/step.h"

namespace hordewire {

/// The decisions that come before steering: whom an agent is after, what it knows of them, and by
/// which course it goes. An agent with nothing to watch for decides only on staggered steps.
class Planner {
 public:
  /// Makes the next step look at every agent's `kReplan`.
  void request_replans() { replans_requested_ = true; }
  void plan(const Step& step, const FlowFieldCache& flow_fields, const Traffic& traffic,
            AgentEvents& events);
  /// Tells both which fields the last plan followed or missed, and where it found jams.
  void report_demands(const Step& step, FlowFieldCache& flow_fields, Traffic& traffic);
  static void serialize(auto& self, auto& archive) {
    archive(self.replans_requested_, self.had_walls_);
  }

 private:
  /// What one range's agents produced.
  struct Output {
    std::vector<FlowFieldDemand> demands;
    AgentEvents events;
  };

  bool replans_requested_ = false;
  bool had_walls_ = false;
  std::vector<Output> outputs_;
};

}  // namespace hordewire
