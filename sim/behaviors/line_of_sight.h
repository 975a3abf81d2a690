#pragma once

#include "sim/state/agent.h"
#include "sim/state/agent_events.h"

namespace hordewire {

enum class Sight : uint8_t { kVisible, kAbsent, kTooFar, kOutsideFov, kBlocked };

/// Compared as floats, so that a distance typed the same as the limit is exactly at it.
inline bool is_within_sight(Vec2 offset, float max_distance) {
  return static_cast<float>(length(offset)) < max_distance;
}

Sight look_at(const Agent& self, const Target& target);

/// Keeps up what an agent sees and remembers of its target, and returns whether it sees it. A
/// `blind` agent does not; a `fresh` one looks without waiting for its interval.
bool watch(const Agent& self, bool blind, bool fresh, AgentEvents& events);

inline bool is_searching(const Agent& self) {
  return self.profile.line_of_sight.enabled && self.crowd.search_left[self.index] > 0;
}

/// For an agent whose target has changed, or which can no longer look.
void forget_sight(Crowd& crowd, size_t agent, AgentEvents& events);

}  // namespace hordewire
