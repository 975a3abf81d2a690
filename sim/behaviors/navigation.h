#pragma once

#include <vector>

#include "sim/behaviors/plan_turns.h"
#include "sim/nav/traffic.h"

namespace hordewire {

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

  /// Most agents follow the same field as the one before, so the last answer is kept.
  Fields find(const FlowFieldKey& key) {
    if (key == last_key_) return last_;
    const TieredFlowField* flow = flow_fields.find(key);
    last_key_ = key;
    return last_ = flow ? Fields{flow, traffic_.costs(key.size), traffic_.fields(key)} : Fields{};
  }

  const FlowFieldCache& flow_fields;
  const PlanTurns turns;
  std::vector<FlowFieldDemand>& demands;

 private:
  const Traffic& traffic_;
  /// No body has the size 0, so nothing is found by this key at first.
  FlowFieldKey last_key_;
  Fields last_;
};

}  // namespace hordewire
