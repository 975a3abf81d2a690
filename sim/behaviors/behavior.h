#pragma once

#include <span>

#include "sim/behaviors/explanation.h"
#include "sim/state/agent.h"
#include "sim/state/agent_events.h"

namespace hordewire {

/// The scalar half of a behaviour: the points at which the world calls it. Any may be null.
struct Behavior {
  /// Runs in every step, after planning and before steering. It searches or casts for the agents
  /// that need that, and leaves the answers in the behaviour's own columns. It must return at once
  /// if no profile in use has the behaviour.
  void (*sense)(const Step& step) = nullptr;
  /// Returns how far from an agent `sense` looks at others, so that `explain` can copy just those.
  double (*sense_radius)(const Profile& profile) = nullptr;
  /// Ends whatever the agent is doing that its new or changed profile does not allow.
  void (*adopt_profile)(Crowd& crowd, size_t agent, const Profile& profile,
                        AgentEvents& events) = nullptr;
  /// Adds the behaviour's facts. The explanation has the steering terms already.
  void (*explain)(const Agent& self, Explanation& explanation) = nullptr;
};

/// Returns every behaviour that has a scalar half, in the order in which they are called.
std::span<const Behavior* const> behaviors();

inline void sense(const Step& step) {
  for (const Behavior* behavior : behaviors()) {
    if (behavior->sense) behavior->sense(step);
  }
}

}  // namespace hordewire
