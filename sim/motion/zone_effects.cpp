#include "sim/motion/zone_effects.h"

#include <algorithm>

#include "sim/state/health.h"

namespace hordewire {
namespace {

/// Of several zones the slowest counts, or if none slows, the fastest.
float combined_offset(float one, float other) {
  return one < 0 || other < 0 ? std::min(one, other) : std::max(one, other);
}

void affect(const Step& step, size_t agent, const Zone& zone, float seconds) {
  Crowd& crowd = step.crowd;
  if (zone.speed_scale != 1) {
    crowd.enable(crowd[kZoneSpeedOffset]);
    float& offset = crowd[kZoneSpeedOffset][agent];
    offset = combined_offset(offset, zone.speed_scale - 1);
  }
  if (wound(crowd, agent, step.profile_of(agent), zone.damage_per_second * seconds))
    step.removals.add(agent, kKilled);
}

/// Lists those whom `from` has in a zone and `without` has not.
void list_crossings(const auto& from, const auto& without, bool entered,
                    std::vector<ZoneCrossing>& crossings) {
  for (const auto& [zone, ids] : from) {
    const auto other = without.find(zone);
    ZoneCrossing crossing{zone, entered};
    std::ranges::set_difference(ids,
                                other == without.end() ? std::span<const uint32_t>()
                                                       : std::span<const uint32_t>(other->second),
                                std::back_inserter(crossing.ids));
    if (!crossing.ids.empty()) crossings.push_back(std::move(crossing));
  }
}

}  // namespace

void ZoneEffects::apply(const Step& step, float tick_seconds,
                        std::vector<ZoneCrossing>& crossings) {
  Crowd& crowd = step.crowd;
  if (crowd[kZoneSpeedOffset].allocated())
    std::fill_n(crowd[kZoneSpeedOffset].words(), crowd.size(), 0);
  Occupants now;
  std::vector<uint8_t> reports;
  for (const auto& [bounds, handle] : step.level.zones()) {
    if (crowd.size() == 0) break;
    const Obstacle& obstacle = step.level.obstacle(handle);
    const Zone& zone = *obstacle.zone;
    if (zone.has_events) reports.resize(crowd.size());
    if (!zone.has_events && zone.speed_scale == 1 && zone.damage_per_second == 0) continue;
    std::vector<uint32_t> ids;
    step.rows.for_each_in(bounds.grown(step.longest_stride()), [&, &box = bounds](size_t i) {
      const Vec2 position = get(crowd.position, i);
      if (!box.contains(position) || !zone.profiles[crowd.profile_of(i)] ||
          !obstacle.heights.holds_floor(crowd.z_of(i)) || crowd.is_crossing(i) ||
          !obstacle.shape.contains(position))
        return;
      affect(step, i, zone, tick_seconds);
      if (!zone.has_events || reports[i] == kMaxReportedZones) return;
      ++reports[i];
      ids.push_back(crowd.id[i]);
    });
    std::ranges::sort(ids);
    if (!ids.empty()) now[obstacle.id] = std::move(ids);
  }
  list_crossings(inside_, now, false, crossings);
  list_crossings(now, inside_, true, crossings);
  inside_ = std::move(now);
}

}  // namespace hordewire
