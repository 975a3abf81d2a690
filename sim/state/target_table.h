#pragma once

#include <cstdint>
#include <vector>

#include "sim/state/targets.h"

namespace hordewire {

/// The summed headings of one target's chasers. Integers, so that the order of adding is free.
struct HeadingSum {
  static constexpr float kScale = 1024;
  int64_t x = 0;
  int64_t y = 0;
  int64_t count = 0;

  void add(const HeadingSum& other) { *this = {x + other.x, y + other.y, count + other.count}; }
};

/// What vector code looks up by an agent's target.
struct TargetTable {
  void fill(const Targets& targets);
  /// Takes the mean of each target's sums, or of its party's, which come a list for each thread.
  void set_mean_headings(const std::vector<std::vector<HeadingSum>>& sums, const Targets& targets);
  static void serialize(auto& self, auto& archive) {
    archive(self.size, self.x, self.y, self.velocity_x, self.velocity_y, self.radius, self.trail_x,
            self.trail_y, self.heading_x, self.heading_y, self.heading_size, self.still,
            self.slip_speed);
  }

  size_t size = 0;
  std::vector<int32_t> x, y;
  std::vector<float> velocity_x, velocity_y, radius;
  /// The way to the band's centre, for each metre of trail.
  std::vector<float> trail_x, trail_y;
  /// The mean heading of its chasers, which vanishes once they stand all round it.
  std::vector<float> heading_x, heading_y, heading_size;
  /// This is 1 for a target that is standing still, and otherwise 0.
  std::vector<float> still;
  std::vector<float> slip_speed;
  /// This is 1 for a target that agents can block, and so do not back away from.
  std::vector<float> blocked;
  /// An agent's distance from `x` and `y` is within this of that to the point that it looks for.
  std::vector<float> distance_doubt;
  bool any_blocked = false;
};

/// The way from a target to its band's centre, for each metre of trail.
inline Vec2 trail_direction(const Target& target) {
  constexpr double kRampSpeed = 0.5;
  return target.velocity * (-1 / std::max(length(target.velocity), kRampSpeed));
}

}  // namespace hordewire
