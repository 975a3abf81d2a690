#pragma once

#include <cstdint>
#include <vector>

#include "sim/targets.h"

namespace hordewire {

/// The summed headings of one target's chasers. Integers, so that the order of adding is free.
struct FlowSum {
  static constexpr float kScale = 1024;
  int64_t x = 0;
  int64_t y = 0;
  int64_t count = 0;
  /// Those that are still on a route.
  int64_t routed = 0;
};

/// What vector code looks up by an agent's target.
struct TargetTable {
  void fill(const Targets& targets);
  /// Takes the mean of each target's sums, which come a list for each thread.
  void set_flow(const std::vector<std::vector<FlowSum>>& sums, float dt);
  static void transfer(auto& self, auto& archive) {
    archive(self.size, self.x, self.y, self.velocity_x, self.velocity_y, self.radius, self.trail_x,
            self.trail_y, self.flow_x, self.flow_y, self.stirred_range_sq, self.inflow);
  }

  size_t size = 0;
  std::vector<int32_t> x, y;
  std::vector<float> velocity_x, velocity_y, radius;
  /// The way to the band's centre, for each metre of trail.
  std::vector<float> trail_x, trail_y;
  /// The mean heading of its chasers, which vanishes once they stand all round it.
  std::vector<float> flow_x, flow_y;
  /// While more chasers are on their way round a wall to a lopsided crowd, that crowd's extent, and
  /// else 0. It must not grow calm then, or it would set where it stands and plug their way.
  std::vector<float> stirred_range_sq;

  struct Inflow {
    int64_t most_chasers = 0;
    float quiet_seconds = 0;
  };
  std::vector<Inflow> inflow;
};

/// The way from a target to its band's centre, for each metre of trail.
inline Vec2 trail_direction(const Target& target) {
  constexpr double kRampSpeed = 0.5;
  return target.velocity * (-1 / std::max(length(target.velocity), kRampSpeed));
}

}  // namespace hordewire
