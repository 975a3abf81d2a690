#pragma once

#include <vector>

#include "sim/state/agent.h"

namespace hordewire {

/// By distance alone: no ray is cast, and a wall changes nothing.
inline bool is_lost(const Profile& profile, Vec2 to_target) {
  return profile.out_of_sight.enabled &&
         static_cast<float>(length(to_target)) > profile.out_of_sight.sight_distance;
}
inline bool is_lost(const Agent& self) {
  return self.target().active && is_lost(self.profile, self.target().position - self.position);
}

/// Has each lost agent look for leaders, and keeps up its memory of them.
void find_leaders(const Step& step);
/// The ids of those that this step's search finds for one agent.
std::vector<uint32_t> leaders_of(const Agent& self);

}  // namespace hordewire
