#pragma once

#include <string>
#include <variant>
#include <vector>

#include "sim/state/agent_events.h"

namespace hordewire {

/// An `AgentEvent` with the id of its target or its barricade, which outlives an index or a handle.
struct NamedAgentEvent : AgentEvent {
  std::string target_id;
  std::string obstacle_id;
};

struct AgentsSpawned {
  std::vector<uint32_t> ids;
  std::vector<Vec2> positions;
};

/// The agents are in order of id.
struct AgentsRemoved {
  /// This is the caller's own number, or `kKilled`.
  uint32_t reason = 0;
  std::vector<uint32_t> ids;
  std::vector<Vec2> positions;
};

struct TargetRemoved {
  uint16_t index = 0;
  uint32_t number = 0;
};

/// One that has no health left has been removed.
struct ObstacleDamaged {
  std::string id;
  float health = 0;
};

/// Something that an operation or a tick has caused.
using WorldEvent =
    std::variant<NamedAgentEvent, AgentsSpawned, AgentsRemoved, TargetRemoved, ObstacleDamaged>;

}  // namespace hordewire
