#pragma once

#include <algorithm>
#include <bitset>
#include <optional>
#include <vector>

#include "sim/crowd/agent_sample.h"
#include "sim/level/area.h"
#include "sim/state/profiles.h"
#include "sim/state/targets.h"

namespace hordewire {

/// Conditions on agents, all of which must hold. As constructed, it admits everybody.
struct AgentFilter {
  using ProfileSet = std::bitset<kMaxProfiles>;
  using StateSet = std::bitset<traits::kState.most() + 1>;

  bool admits(const AgentSample& agent, const Profiles& all) const {
    return (!ids || std::ranges::binary_search(*ids, agent.id)) && profiles[agent.profile] &&
           states[size_t(agent.state)] && (target == Targets::kNone || agent.target == target) &&
           (!area || area->touches(agent.position, all[agent.profile].body.radius));
  }

  /// The ids must be in ascending order. An empty list admits nobody.
  std::optional<std::vector<uint32_t>> ids;
  ProfileSet profiles = ProfileSet().set();
  StateSet states = StateSet().set();
  /// The target that the agent is after. `Targets::kNone` sets no condition.
  uint16_t target = Targets::kNone;
  /// The agent's body touches this.
  std::optional<Area> area;
};

}  // namespace hordewire
