#pragma once

#include <string>
#include <variant>
#include <vector>

#include "sim/state/agent_events.h"

namespace hordewire {

/// An `AgentEvent` with its target's id, which outlives the target's index.
struct NamedAgentEvent : AgentEvent {
  std::string target_id;
};

struct AgentsSpawned {
  std::vector<uint32_t> ids;
  std::vector<Vec2> positions;
};

/// The agents are in order of id.
struct AgentsRemoved {
  uint32_t reason = 0;
  std::vector<uint32_t> ids;
  std::vector<Vec2> positions;
};

struct TargetRemoved {
  uint16_t index = 0;
  uint32_t number = 0;
};

/// Something that an operation or a tick has caused.
using WorldEvent = std::variant<NamedAgentEvent, AgentsSpawned, AgentsRemoved, TargetRemoved>;

}  // namespace hordewire
