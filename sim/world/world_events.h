#pragma once

#include <string>
#include <variant>
#include <vector>

#include "sim/motion/projectiles.h"
#include "sim/motion/zone_effects.h"
#include "sim/state/agent_events.h"

namespace hordewire {

/// Stands for the place of an agent that is gone. It is in no view but that of the whole room.
inline constexpr Vec2 kNowhere{4 * kMaxCoordinateM, 0};

/// An `AgentEvent` with the id of its target or its barricade, which outlives an index or a handle.
struct NamedAgentEvent : AgentEvent {
  std::string target_id;
  std::string obstacle_id;
};

struct AgentsSpawned {
  std::vector<uint32_t> ids;
  std::vector<Vec2> positions;
  uint32_t spawner = 0;
};

/// The agents are in order of id.
struct AgentsRemoved {
  /// This is the caller's own number, or `kKilled`.
  uint32_t reason = 0;
  std::vector<uint32_t> ids;
  std::vector<Vec2> positions;
};

/// The agents are in order of id.
struct AgentsArrived {
  bool unreachable = false;
  std::vector<uint32_t> ids;
  std::vector<Vec2> positions;
};

struct ProjectileFired {
  uint32_t id = 0;
  Shot shot;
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
    std::variant<NamedAgentEvent, AgentsSpawned, AgentsRemoved, TargetRemoved, ObstacleDamaged,
                 AgentsArrived, ZoneCrossing, ProjectileFired, ProjectileEnd>;

}  // namespace hordewire
