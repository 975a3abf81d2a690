#pragma once

#include <algorithm>
#include <bitset>
#include <optional>
#include <vector>

#include "sim/commands/name_registry.h"
#include "sim/level/area.h"
#include "sim/rewind/poses.h"
#include "sim/world/world.h"

namespace hordewire {

/// The conditions of a checked selector. An empty one lets nobody pass.
class Criteria {
 public:
  Criteria(const World& world, const NameRegistry& registry, const v1::Selector& selector);

  bool admit_id(uint32_t id) const { return ids_.empty() || std::ranges::binary_search(ids_, id); }
  bool admit(const AgentSample& agent) const {
    return admit_id(agent.id) && profiles_[agent.profile] && states_[size_t(agent.state)] &&
           (target_ == Targets::kNone || agent.target == target_) &&
           (!area_ || area_->touches(agent.position, world_.profiles[agent.profile].body.radius));
  }

 private:
  const World& world_;
  std::vector<uint32_t> ids_;
  std::bitset<kMaxProfiles> profiles_;
  std::bitset<v1::AgentState_ARRAYSIZE> states_;
  uint16_t target_;
  std::optional<Area> area_;
};

/// What stands for a selector that may be left out, and was.
const v1::Selector& everybody();

/// The ascending indices of the agents that a checked selector selects.
std::vector<uint32_t> select(const World& world, const NameRegistry& registry,
                             const v1::Selector& selector);

/// Keeps the `limit` with the lowest ids, in order of id.
void order_by_id(const Crowd& crowd, std::vector<uint32_t>& indices, size_t limit = SIZE_MAX);

}  // namespace hordewire
