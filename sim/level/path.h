#pragma once

#include <optional>
#include <vector>

#include "base/vec2.h"

namespace hordewire {

struct Path {
  struct Point {
    Vec2 position;
    double wait_seconds = 0;
    std::optional<double> facing_turns;
  };
  std::vector<Point> points;
  double speed = 0;
  bool loop = false;
};

}  // namespace hordewire
