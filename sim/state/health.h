#pragma once

#include <algorithm>
#include <cmath>

#include "sim/crowd/crowd.h"
#include "sim/state/profile.h"

namespace hordewire {

// An agent's health is its profile's maximum less its wounds, so a crowd that is unhurt stores
// none.

/// Returns whether the agent has no health left. One whose profile has none takes no damage.
inline bool wound(Crowd& crowd, size_t agent, const Profile& profile, float damage) {
  // Ten blows of 0.1 must kill an agent that has 1, however they are rounded. Whole numbers are
  // exact.
  const float rounding =
      damage == std::floor(damage) ? 0 : std::min(1e-5F * profile.health.max, damage / 100);
  if (profile.health.max == 0 || damage == 0) return false;
  crowd.enable(crowd.wounds);
  if ((crowd.wounds[agent] += damage) < profile.health.max - rounding) return false;
  crowd.wounds[agent] = profile.health.max;
  return true;
}

/// One that has been killed stays in the crowd until its step ends.
inline bool is_dead(const Crowd& crowd, size_t agent, const Profile& profile) {
  return profile.health.max > 0 && crowd.wounds_of(agent) >= profile.health.max;
}

/// The agent stays alive, and gets no more than its maximum.
inline void set_health(Crowd& crowd, size_t agent, const Profile& profile, float health) {
  const float wounds =
      std::clamp(profile.health.max - health, 0.F, std::nextafter(profile.health.max, 0.F));
  if (wounds == crowd.wounds_of(agent)) return;
  crowd.enable(crowd.wounds);
  crowd.wounds[agent] = wounds;
}

/// Leaves an agent with the share of its health that it had while the maximum was `old_max`.
inline void keep_health_share(Crowd& crowd, size_t agent, const Profile& profile, float old_max) {
  if (crowd.wounds_of(agent) == 0 || profile.health.max == old_max) return;
  const double share = old_max == 0 ? 1 : 1 - double{crowd.wounds[agent]} / old_max;
  set_health(crowd, agent, profile, static_cast<float>(share * profile.health.max));
}

}  // namespace hordewire
