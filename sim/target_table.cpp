#include "sim/target_table.h"

#include "sim/crowd/crowd.h"

namespace hordewire {

void TargetTable::fill(const Targets& targets) {
  size = targets.span();
  const auto resize = [&](auto&... lists) { (lists.resize(size + Words::kBackPadding), ...); };
  resize(x, y, velocity_x, velocity_y, radius, trail_x, trail_y, flow_x, flow_y, stirred_range_sq,
         inflow);
  for (const uint16_t index : targets.active()) {
    const Target& target = targets[index];
    x[index] = to_units(target.anchor.x);
    y[index] = to_units(target.anchor.y);
    velocity_x[index] = static_cast<float>(target.velocity.x);
    velocity_y[index] = static_cast<float>(target.velocity.y);
    radius[index] = static_cast<float>(target.radius);
    trail_x[index] = static_cast<float>(trail_direction(target).x);
    trail_y[index] = static_cast<float>(trail_direction(target).y);
  }
}

void TargetTable::set_flow(const std::vector<std::vector<FlowSum>>& sums, float dt) {
  constexpr float kStirSeconds = 12;  // Since the last got through.
  constexpr float kStirredM2 = 50;
  constexpr float kStirredM2ForEach = 0.4F;
  constexpr double kLopsided = 0.1;
  for (size_t index = 0; index < size; ++index) {
    FlowSum all;
    for (const std::vector<FlowSum>& part : sums) {
      all = {all.x + part[index].x, all.y + part[index].y, all.count + part[index].count,
             all.routed + part[index].routed};
    }
    const float scale = FlowSum::kScale * static_cast<float>(std::max<int64_t>(all.count, 1));
    flow_x[index] = static_cast<float>(all.x) / scale;
    flow_y[index] = static_cast<float>(all.y) / scale;
    Inflow& in = inflow[index];
    in.quiet_seconds =
        all.count > in.most_chasers ? 0 : std::min(in.quiet_seconds + dt, kStirSeconds);
    if (all.count > in.most_chasers || 5 * all.count < 4 * in.most_chasers)
      in.most_chasers = all.count;
    const bool lopsided = length({flow_x[index], flow_y[index]}) > kLopsided;
    const bool stirred = all.routed > 0 && lopsided && in.quiet_seconds < kStirSeconds;
    stirred_range_sq[index] =
        stirred ? kStirredM2 + kStirredM2ForEach * static_cast<float>(all.count) : 0;
  }
}

}  // namespace hordewire
