#pragma once

#include <optional>
#include <vector>

#include "base/vec2.h"

namespace hordewire {

struct Path {
  struct Point {
    Location position;
    double wait_seconds = 0;
    std::optional<double> facing_turns;

    /// Among floors, requires a point that `Level::located` has given its height.
    Spot spot() const { return {position, position.z.value_or(0)}; }
  };
  std::vector<Point> points;
  double speed = 0;
  bool loop = false;
};

}  // namespace hordewire
