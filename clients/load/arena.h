#pragma once

#include <string>

#include "base/vec2.h"
#include "clients/load/plan.h"

namespace hordewire {

/// The room that a plan plays in: a square field of agents, and a grid of players who each run in a
/// circle as fast as the agents do, so that the horde never stops.
class Arena {
 public:
  explicit Arena(const LoadPlan& plan);

  v1::Scene scene(const std::string& room) const;
  size_t targets() const { return targets_; }
  static std::string target_id(size_t target) { return "p" + std::to_string(target); }
  static std::string door_id(size_t door) { return "door" + std::to_string(door); }
  Vec2 position(size_t target, double seconds) const;

 private:
  Vec2 home(size_t target) const;

  const LoadPlan& plan_;
  size_t targets_;
  size_t across_;
  double side_m_;
  double circle_m_;
};

}  // namespace hordewire
