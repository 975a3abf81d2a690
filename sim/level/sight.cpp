// The part of `Level` that says what hides, and what stops a shot.

#include "sim/level/level.h"

namespace hordewire {
namespace {

/// Whether a line that touches a wall as seen from above is also level with it there.
bool is_level_with(const HeightRange& heights, const Capsule& wall, Spot from, Spot to) {
  if (!heights.is_limited()) return true;
  const double metres = length(to - from);
  const auto height_at_entry = [&](Spot start, Spot end) {
    const double entry = wall.within(start, 0) ? 0 : wall.entry(start, unit(end - start));
    return start.z + (end.z - start.z) * std::min(entry / std::max(metres, 1e-9), 1.0);
  };
  const auto [low, high] = std::minmax({height_at_entry(from, to), height_at_entry(to, from)});
  return low <= heights.max && high >= heights.min;
}

Capsule padded(const Capsule& wall, double by) { return {wall.a, wall.b, wall.radius + by}; }

}  // namespace

bool Level::clear_line(Spot from, Spot to, const Tags& tags) const {
  if (whole_ != this) return whole_->clear_line(from, to, tags);
  const auto hides = [&](uint32_t handle) {
    return tags.empty() ? obstacle(handle).blocks_sight : tags.share_any(obstacle(handle).tags);
  };
  const auto wall_hides = [&](const Wall& wall) {
    return (tags.empty() ? wall.blocks_sight : hides(wall.obstacle)) &&
           (!wall.has_heights ||
            is_level_with(obstacle(wall.obstacle).heights, padded(wall, kRayRadiusM), from, to));
  };
  if (walls().any_touches({from, to, kRayRadiusM}, wall_hides)) return false;
  if (!tags.empty() && !zones_.empty() &&
      zone_outlines_.any_touches({from, to, kRayRadiusM}, wall_hides))
    return false;
  if (floors_ && floors_->first_hit(from, to, hides(kFloorsHandle))) return false;
  // With no surface between them, both ends may still be inside one thicket.
  return !interiors_.any_at(from, [&](uint32_t found) {
    return hides(found) && obstacle(found).heights.contains(from.z) &&
           obstacle(found).shape.contains(from);
  });
}

bool Level::clear_flight(Spot from, Spot to, double radius) const {
  if (whole_ != this) return whole_->clear_flight(from, to, radius);
  return !(floors_ && floors_->first_hit(from, to, true)) &&
         !walls().any_touches({from, to, radius}, [&](const Wall& wall) {
           const Obstacle& of = obstacle(wall.obstacle);
           return of.blocks_movement && is_level_with(of.heights, padded(wall, radius), from, to);
         });
}

Spot Level::eye_at(const Location& point) const {
  constexpr double kAtTheFeetM = 0.5;
  // A muzzle may be nearer to the floor overhead than to its own.
  const double ground =
      locate({point, point.z ? std::optional(*point.z - kEyeHeightM / 2) : std::nullopt}).z;
  const bool is_at_the_feet = !point.z || std::abs(*point.z - ground) < kAtTheFeetM;
  return {point, is_at_the_feet ? ground + kEyeHeightM : *point.z};
}

std::optional<Level::Stop> Level::cast(Spot from, Spot along, double range) const {
  if (whole_ != this) return whole_->cast(from, along, range);
  std::optional<Stop> first;
  const auto note = [&](uint32_t handle, double distance) {
    if (distance <= (first ? first->distance : range) &&
        obstacle(handle).heights.contains(from.z + along.z * distance))
      first = Stop{handle, distance};
    return false;
  };
  if (floors_) {
    const Spot end{from + along * range, from.z + along.z * range};
    if (const auto share = floors_->first_hit(from, end, true)) note(kFloorsHandle, *share * range);
  }
  interiors_.any_at(from, [&](uint32_t found) {
    return obstacle(found).blocks_sight && obstacle(found).shape.contains(from) && note(found, 0);
  });
  const auto meet = [&](const Wall& wall) {
    if (!wall.blocks_sight) return false;
    if (padded(wall, kRayRadiusM).within(from, 0)) return note(wall.obstacle, 0);
    const double grazed = padded(wall, kRayRadiusM).entry(from, along);
    const double struck = wall.entry(from, along);
    // The padding only closes corners and joins: a square hit is reported on the surface itself.
    return note(wall.obstacle, struck - grazed < 10 * kRayRadiusM ? struck : grazed);
  };
  // A stretch at a time, so that a near wall spares the walk beyond it.
  for (double done = 0; done <= range && !(first && first->distance <= done); done += kPageM) {
    walls().any_touches(
        {from + along * done, from + along * std::min(done + kPageM, range), kRayRadiusM}, meet);
  }
  return first;
}

}  // namespace hordewire
