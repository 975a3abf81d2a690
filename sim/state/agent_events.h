#pragma once

#include <cstdint>
#include <vector>

#include "sim/crowd/crowd.h"

namespace hordewire {

/// Something between an agent and a target that a backend may want to hear of.
struct AgentEvent {
  enum Kind : uint8_t { kStrikeStarted, kStrikeLanded, kStrikeCancelled, kTargetSeen, kTargetLost };

  AgentEvent(Kind what, const Crowd& crowd, size_t index, int32_t target_index)
      : kind(what),
        target(static_cast<uint16_t>(target_index)),
        agent(crowd.id[index]),
        user_data(crowd.user_data_of(index)),
        position(get(crowd.position, index)) {}

  Kind kind;
  uint16_t target;
  uint32_t agent;
  uint32_t user_data;
  Vec2 position;
};

using AgentEvents = std::vector<AgentEvent>;

}  // namespace hordewire
