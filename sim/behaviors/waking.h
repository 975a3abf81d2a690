#pragma once

// A settled agent only steps straight ahead, so a behaviour that needs more of it wakes it. Each
// agent can be woken only so often while its target stands still, which is why every crowd comes to
// rest.

#include "sim/crowd/crowd.h"

namespace hordewire {

inline bool can_be_woken(const Crowd& crowd, size_t agent) {
  return passage::kWakeCount.get(crowd.passage[agent]) < passage::kWakeCount.most();
}

/// Counts a change of mind against the agent, and leaves it as settled as it is.
inline void count_waking(Crowd& crowd, size_t agent) {
  int32_t& word = crowd.passage[agent];
  if (can_be_woken(crowd, agent)) passage::kWakeCount.set(word, passage::kWakeCount.get(word) + 1);
}

/// Returns false, and does nothing, if the agent has been woken too often.
inline bool wake(Crowd& crowd, size_t agent) {
  if (!can_be_woken(crowd, agent)) return false;
  count_waking(crowd, agent);
  crowd.stalled[agent] = 0;
  return true;
}

}  // namespace hordewire
