#pragma once

#include <cstdint>
#include <vector>

#include "sim/crowd/crowd.h"

namespace hordewire {

/// The id of the enemy that the agent is striking, which may have died since it began.
inline const ColumnKey<Column<uint32_t>> kVictim("victim");

/// Something about one agent that a backend may want to hear of.
struct AgentEvent {
  enum Kind : uint8_t {
    kStrikeStarted,
    kStrikeLanded,
    kStrikeCancelled,
    kTargetSeen,
    kTargetLost,
    kArrived,
    kStoppedShort
  };

  AgentEvent(Kind what, const Crowd& crowd, size_t index, int32_t target_index)
      : kind(what),
        target(static_cast<uint16_t>(target_index)),
        agent(crowd.id[index]),
        user_data(crowd.user_data_of(index)),
        position(crowd.spot_of(index)) {
    if (target == action::kAtEnemy) victim = crowd[kVictim][index];
    if (target == action::kAtBarricade) struck_point = get(crowd.waypoint, index);
  }

  Kind kind;
  /// This may also be `action::kAtEnemy` or `action::kAtBarricade`.
  uint16_t target;
  uint32_t agent;
  uint32_t user_data;
  Spot position;
  uint32_t victim = 0;
  /// The point lies on the barricade.
  Vec2 struck_point;
};

using AgentEvents = std::vector<AgentEvent>;

}  // namespace hordewire
