#include "sim/state/target_table.h"

#include "sim/crowd/crowd.h"

namespace hordewire {

void TargetTable::fill(const Targets& targets) {
  constexpr double kRoundingM = 0.05;
  size = targets.span();
  const auto resize = [&](auto&... lists) { (lists.resize(size + Words::kBackPadding), ...); };
  resize(x, y, velocity_x, velocity_y, radius, trail_x, trail_y, heading_x, heading_y, heading_size,
         still, slip_speed, blocked, distance_doubt);
  any_blocked = false;
  for (const uint16_t index : targets.active()) {
    const Target& target = targets[index];
    x[index] = to_units(target.anchor.x);
    y[index] = to_units(target.anchor.y);
    velocity_x[index] = static_cast<float>(target.velocity.x);
    velocity_y[index] = static_cast<float>(target.velocity.y);
    radius[index] = static_cast<float>(target.radius);
    trail_x[index] = static_cast<float>(trail_direction(target).x);
    trail_y[index] = static_cast<float>(trail_direction(target).y);
    still[index] = targets.is_still(index) ? 1 : 0;
    slip_speed[index] = targets.slip_speed(index);
    blocked[index] = target.blocked_by_agents ? 1 : 0;
    distance_doubt[index] = static_cast<float>(
        target.outline ? Rect::kInfinity : length(target.position - target.anchor) + kRoundingM);
    any_blocked |= target.blocked_by_agents;
  }
}

void TargetTable::set_mean_headings(const std::vector<std::vector<HeadingSum>>& sums,
                                    const Targets& targets) {
  for (size_t index = 0; index < size; ++index) {
    HeadingSum all;
    const std::span<const uint16_t> party = targets.party_of(static_cast<uint16_t>(index));
    for (const std::vector<HeadingSum>& part : sums) {
      if (party.empty()) all.add(part[index]);
      for (const uint16_t member : party) all.add(part[member]);
    }
    const float scale = HeadingSum::kScale * static_cast<float>(std::max<int64_t>(all.count, 1));
    heading_x[index] = static_cast<float>(all.x) / scale;
    heading_y[index] = static_cast<float>(all.y) / scale;
    heading_size[index] =
        std::sqrt(heading_x[index] * heading_x[index] + heading_y[index] * heading_y[index]);
  }
}

}  // namespace hordewire
