#pragma once

#include <vector>

#include "hordewire/client.h"
#include "hordewire/hordewire.h"

namespace hordewire::capi {

/// A picture's agents as columns, whose memory is reused from one frame to the next.
class CrowdColumns {
 public:
  /// The result is valid until the next call.
  hw_crowd fill(const Client::Picture& picture) {
    const size_t count = picture.agents.size();
    // Columns that lay a multiple of 4 KiB apart would compete for one set of the cache.
    const size_t pitch = (count + 31) / 32 * 32 + 16;
    words_.resize(4 * pitch);
    reals_.resize(5 * pitch);
    ticks_.resize(pitch);
    uint32_t* const id = words_.data();
    uint32_t* const state = id + pitch;
    uint32_t* const profile = state + pitch;
    uint32_t* const user_data = profile + pitch;
    float* const x = reals_.data();
    float* const y = x + pitch;
    float* const z = y + pitch;
    float* const facing_deg = z + pitch;
    float* const health = facing_deg + pitch;
    uint64_t* const action_tick = ticks_.data();
    for (size_t i = 0; const Client::Agent& agent : picture.agents) {
      id[i] = agent.id;
      state[i] = agent.state;
      profile[i] = agent.profile;
      user_data[i] = agent.user_data;
      x[i] = agent.x;
      y[i] = agent.y;
      z[i] = agent.z;
      facing_deg[i] = agent.facing_deg;
      health[i] = agent.health;
      action_tick[i++] = agent.action_tick;
    }
    return {id,    x,       y,         z,           facing_deg,   health,
            state, profile, user_data, action_tick, picture.tick, static_cast<uint32_t>(count)};
  }

 private:
  std::vector<uint32_t> words_;
  std::vector<float> reals_;
  std::vector<uint64_t> ticks_;
};

}  // namespace hordewire::capi
