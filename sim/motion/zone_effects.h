#pragma once

#include <map>
#include <string>
#include <vector>

#include "sim/state/step.h"

namespace hordewire {

/// Agents that have entered or left one zone in one tick, in order of id.
struct ZoneCrossing {
  std::string zone;
  bool entered = false;
  std::vector<uint32_t> ids;
  std::vector<Vec2> positions;
};

/// Slows and hurts the agents that stand in zones, and tells who has come and gone.
class ZoneEffects {
 public:
  /// Runs once in a tick, after its last step. It leaves the crossings' positions empty.
  void apply(const Step& step, float tick_seconds, std::vector<ZoneCrossing>& crossings);

  static void serialize(auto& self, auto& archive) { archive(self.inside_); }

 private:
  /// A zone that moves is a new obstacle, so this goes by id. No list is empty.
  using Occupants = std::map<std::string, std::vector<uint32_t>>;

  Occupants inside_;
};

}  // namespace hordewire
