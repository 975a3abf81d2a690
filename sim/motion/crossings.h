#pragma once

#include <map>

#include "sim/state/agent_events.h"
#include "sim/state/step.h"

namespace hordewire {

/// Takes agents across links. One who is on a link touches nobody and decides nothing.
class Crossings {
 public:
  /// Lets the nearest of those who wait for each lane onto it, if there is room. It runs after
  /// steering, and also takes all who are crossing out of the movement pass.
  void begin(const Step& step, AgentEvents& events);
  /// Replaces the next positions of those who are crossing. Returns false if any was teleported.
  static bool carry(const Step& step);

  static void serialize(auto& self, auto& archive) { archive(self.busy_until_); }

 private:
  /// The step from which each lane takes its next agent. A lane that is free has no entry.
  std::map<uint32_t, uint64_t> busy_until_;
};

}  // namespace hordewire
