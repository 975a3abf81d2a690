#include "sim/behaviors/counterflow.h"

#include <numbers>

namespace hordewire {
namespace {

/// The rule holds only this near to a wall, since in the open streams pass round each other.
constexpr double kWallWithinM = 8;
constexpr double kCountedAheadM = 1;
constexpr double kCountedWithinM = 8.5;
/// Any heavier, and the tip of a stream runs right over those that it meets.
constexpr double kMostPriority = 0.61;
/// The density of oncoming agents, for each square metre, from which there is a counterflow.
constexpr double kLeastOncoming = 0.05;
/// Every row is sampled. With every other, a fortieth fewer get past each other in a corridor.
constexpr size_t kMostCountedInRow = 8;

/// Agents that are bound for the same place have the same number.
[[gnu::always_inline]] inline uint32_t stream_of(const Crowd& crowd, size_t agent) {
  if (order_word(crowd, agent) != 0 && !crowd.is_informed(agent))
    return static_cast<uint32_t>(
               scramble(scramble(crowd[kOrderPlace].x[agent]) + crowd[kOrderPlace].y[agent])) |
           1U << 31;
  if (crowd.is_informed(agent) || !crowd[kPatrol].allocated()) return crowd.target_of(agent);
  return (kMaxTargets + 1) * (1 + crowd[kPatrol][agent]) + crowd[kPatrolPoint][agent];
}

}  // namespace

double counterflow_priority(const Agent& self) {
  const Crowd& crowd = self.crowd;
  const Vec2 centre = self.position + unit(self.goal() - self.position) * kCountedAheadM;
  const uint32_t stream = stream_of(crowd, self.index);
  double own = 0;
  double others = 0;
  self.step.rows.for_each_run(
      Rect::around(centre, kCountedWithinM), [&](size_t first, size_t last) {
        const size_t stride = 1 + (last - first) / kMostCountedInRow;
        for (size_t i = first + self.index % stride; i < last; i += stride) {
          const double nearness = 1 - length_sq(get(crowd.position, i) - centre) *
                                          (1 / (kCountedWithinM * kCountedWithinM));
          if (nearness <= 0 || !self.is_level_with(i)) continue;
          (stream_of(crowd, i) == stream ? own : others) += nearness * nearness * stride;
        }
      });
  const double ground = std::numbers::pi * kCountedWithinM * kCountedWithinM / 3;
  if (others < kLeastOncoming * ground) return 0;
  if (!self.level.has_wall_within(self.position, kWallWithinM)) return 0;
  return std::min(others / (own + others), kMostPriority);
}

}  // namespace hordewire
