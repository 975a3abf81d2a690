// The level's zones, and what they make routes cost.

#include <algorithm>

#include "base/hash.h"
#include "sim/level/level.h"

namespace hordewire {

void Level::count_zone(uint32_t handle, const Obstacle& of, bool is_added) {
  if (is_added) {
    zones_.push_back({of.shape.bounds(), handle});
  } else {
    zones_.erase(std::ranges::find(zones_, handle, &PlacedZone::obstacle));
  }
  if (!of.zone->is_costly()) return;
  if (of.blocks_sight && !of.blocks_movement) hiding_zones_ += is_added ? 1 : -1;
  terrain_digests_.resize(kMaxProfiles);
  const uint64_t digest = digest_of(of.zone->profiles);
  for (size_t i = 0; i < kMaxProfiles; ++i) {
    if (of.zone->profiles[i]) terrain_digests_[i] += is_added ? digest : -digest;
  }
}

uint16_t Level::terrain_of(size_t profile) const {
  if (terrain_digests_.empty() || terrain_digests_[profile] == 0) return 0;
  return static_cast<uint16_t>(1 + std::ranges::find(terrain_digests_, terrain_digests_[profile]) -
                               terrain_digests_.begin());
}

bool Level::is_costly_in(uint32_t handle, uint16_t terrain) const {
  const std::optional<Zone>& zone = obstacle(handle).zone;
  return zone && zone->is_costly() && zone->profiles[terrain - 1];
}

bool Level::has_costs_between(Vec2 from, Vec2 to, uint16_t terrain) const {
  // A short way that stays inside one zone is not worth leaving it for.
  constexpr double kShortWayInsideM = 16;
  if (terrain == 0) return false;
  const auto is_costly = [&](const Wall& wall) { return is_costly_in(wall.obstacle, terrain); };
  const Capsule way{from, to, kRayRadiusM};
  return zone_outlines_.any_touches(way, is_costly) ||
         (hiding_zones_ > 0 && walls_.any_touches(way, is_costly)) ||
         (length(to - from) > kShortWayInsideM && interiors_.any_at(from, [&](uint32_t found) {
           return is_costly_in(found, terrain) && covers(obstacle(found), from);
         }));
}

bool Level::is_hazardous(Vec2 point, size_t profile) const {
  return terrain_of(profile) != 0 && interiors_.any_at(point, [&](uint32_t found) {
    const Obstacle& of = obstacle(found);
    return of.zone && of.zone->is_a_hazard() && of.zone->profiles[profile] && covers(of, point);
  });
}

int64_t Level::price_page(Cell page, uint16_t terrain, std::vector<uint8_t>& costs) const {
  constexpr int64_t kZonesForOneWork = 16;
  const Cell first = plan_of({page.x * kPageM, page.y * kPageM});
  const Rect centres{{first.x + 0.5, first.y + 0.5},
                     {first.x + kPageM - 0.5, first.y + kPageM - 0.5}};
  int64_t work = std::ssize(zones_) / kZonesForOneWork;
  costs.clear();
  for (const auto& [bounds, handle] : zones_) {
    if (!bounds.grown(Zone::kHazardMarginM).overlaps(centres) || !is_costly_in(handle, terrain))
      continue;
    const Obstacle& of = obstacle(handle);
    const double margin = of.zone->is_a_hazard() ? Zone::kHazardMarginM : 0;
    const auto is_priced = [&](Vec2 point) {
      const std::array<Vec2, 4> round{{{margin, 0}, {-margin, 0}, {0, margin}, {0, -margin}}};
      return covers(of, point) || (margin > 0 && std::ranges::any_of(round, [&](Vec2 shift) {
                                     return covers(of, point + shift);
                                   }));
    };
    costs.resize(size_t{kPageM} * kPageM, Zone::kOpenCost);
    const Cell low = cell_at(centres.clamp(bounds.grown(margin).min));
    const Cell high = cell_at(centres.clamp(bounds.grown(margin).max));
    for (int32_t y = low.y; y <= high.y; ++y) {
      for (int32_t x = low.x; x <= high.x; ++x, ++work) {
        uint8_t& cost = costs[(y - first.y) * kPageM + x - first.x];
        if (cost < of.zone->route_cost && is_priced({x + 0.5, y + 0.5})) cost = of.zone->route_cost;
      }
    }
  }
  return work;
}

}  // namespace hordewire
