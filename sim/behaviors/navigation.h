#pragma once

#include <vector>

#include "sim/behaviors/plan_turns.h"
#include "sim/nav/recent_keys.h"
#include "sim/nav/traffic.h"
#include "sim/nav/waypoint_finder.h"
#include "sim/state/agent.h"

namespace hordewire {

inline WaypointFinder waypoint_finder(const Agent& self, const TieredFlowField& flow) {
  return {self.level,
          *flow.grid,
          flow.field,
          self.position,
          self.profile.body.radius,
          self.known_clearance()};
}

/// The flow fields, as one range of agents uses them in one step.
class Navigation {
 public:
  /// What there is for one key. Any of them may be null.
  struct Fields {
    const TieredFlowField* flow = nullptr;
    const CellCosts* costs = nullptr;
    const CrowdFields* jam = nullptr;
  };

  Navigation(const Step& step, const FlowFieldCache& cache, const Traffic& traffic,
             std::vector<FlowFieldDemand>& reports)
      : flow_fields(cache), turns(step), demands(reports), traffic_(traffic) {}

  Fields find(const FlowFieldKey& key) {
    std::optional<Fields>& fields = recent_[key];
    if (fields) return *fields;
    const TieredFlowField* flow = flow_fields.find(key);
    return fields.emplace(flow ? Fields{flow, traffic_.costs(key.size), traffic_.fields(key)}
                               : Fields{});
  }

  /// Returns `WaypointFinder::entry`. A plan asks again when it weighs a detour, so that is kept
  /// too.
  std::optional<Cell> entry_of(const Agent& self, const TieredFlowField& flow) {
    if (const std::pair asked(self.index, &flow); std::exchange(entry_asked_, asked) != asked)
      entry_ = waypoint_finder(self, flow).entry();
    return entry_;
  }

  const FlowFieldCache& flow_fields;
  const PlanTurns turns;
  std::vector<FlowFieldDemand>& demands;

 private:
  const Traffic& traffic_;
  RecentKeys<std::optional<Fields>> recent_;
  std::pair<size_t, const TieredFlowField*> entry_asked_;
  std::optional<Cell> entry_;
};

}  // namespace hordewire
