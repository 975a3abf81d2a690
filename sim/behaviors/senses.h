#pragma once

// The scalar searches round each agent, which a step and `explain` both run.

#include <algorithm>

#include "sim/behaviors/avoid_bounds.h"
#include "sim/behaviors/cohesion.h"
#include "sim/behaviors/out_of_sight.h"

namespace hordewire {

inline void sense(const Step& step) {
  find_leaders(step);
  find_pack_centres(step);
  find_bounds(step);
}

/// `sense` looks at no other agent that is further away.
inline double sense_radius(const Profile& profile) {
  return std::max(profile.out_of_sight.follow_radius, profile.cohesion.radius);
}

}  // namespace hordewire
