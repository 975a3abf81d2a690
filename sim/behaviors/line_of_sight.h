#pragma once

#include "sim/behaviors/behavior.h"

namespace hordewire {

/// The target that the agent sees now, or nobody.
inline const ColumnKey<Column<int32_t>> kSeenTarget("seen_target");
/// Where the agent last saw a target, and for how much longer it searches there.
inline const ColumnKey<Columns2<int32_t>> kLastSeen("last_seen");
inline const ColumnKey<Column<float>> kLastSeenZ("last_seen_z");
inline const ColumnKey<Column<float>> kSearchSecondsLeft("search_left");

extern const Behavior kLineOfSight;

/// The distances are compared as floats, so that a distance typed the same as the limit is exactly
/// at it.
inline bool is_within_sight(Vec2 offset, float max_distance) {
  return static_cast<float>(length(offset)) < max_distance;
}

inline Spot last_seen(const Agent& self) {
  const Column<float>& z = self.crowd[kLastSeenZ];
  return {get(self.crowd[kLastSeen], self.index), z.allocated() ? z[self.index] : 0};
}

inline void remember(const Agent& self, Spot seen) {
  set(self.crowd[kLastSeen], self.index, seen);
  if (self.crowd[kLastSeenZ].allocated())
    self.crowd[kLastSeenZ][self.index] = static_cast<float>(seen.z);
}

Sight look_at(const Agent& self, Spot point);
inline Sight look_at(const Agent& self, const Target& target) {
  return target.active ? look_at(self, self.nearest_point_of(target)) : Sight::kAbsent;
}

/// Keeps up what an agent sees and remembers of its target, and returns whether it sees it. A
/// `blind` agent does not; a `fresh` one looks without waiting for its interval.
bool watch(const Agent& self, bool blind, bool fresh, AgentEvents& events);

inline bool is_searching(const Agent& self) {
  return self.profile.line_of_sight.enabled && self.crowd[kSearchSecondsLeft][self.index] > 0;
}

/// Call this for an agent whose target has changed, or which can no longer look.
void forget_sight(Crowd& crowd, size_t agent, AgentEvents& events);

}  // namespace hordewire
