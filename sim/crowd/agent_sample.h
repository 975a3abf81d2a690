#pragma once

#include "sim/crowd/crowd.h"

namespace hordewire {

/// One agent at one time, as queries see it.
struct AgentSample {
  /// A partial sample has no velocity, facing or wounds, which a search needs only for those that
  /// it returns.
  static AgentSample partial(const Crowd& crowd, size_t i) {
    return {.id = crowd.id[i],
            .position = crowd.spot_of(i),
            .state = crowd.state_of(i),
            .profile = static_cast<uint16_t>(crowd.profile_of(i)),
            .target = crowd.target_of(i),
            .user_data = crowd.user_data_of(i),
            .index = static_cast<uint32_t>(i)};
  }
  static AgentSample of(const Crowd& crowd, size_t i) {
    AgentSample agent = partial(crowd, i);
    agent.velocity = get(crowd.moved, i);
    agent.facing_turns = crowd.facing[i];
    agent.wounds = crowd.wounds_of(i);
    return agent;
  }

  uint32_t id = 0;
  Spot position;
  Vec2 velocity;
  float facing_turns = 0;
  float wounds = 0;
  AgentState state = AgentState::kIdle;
  uint16_t profile = 0;
  uint16_t target = 0;
  uint32_t user_data = 0;
  uint32_t index = 0;
};

}  // namespace hordewire
