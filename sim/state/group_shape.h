#pragma once

#include <numbers>
#include <span>

#include "sim/crowd/crowd.h"
#include "sim/level/level.h"
#include "sim/state/profiles.h"

namespace hordewire {

/// The shape in which a group travels: as it stands now, and drawn together if that is loose.
class GroupShape {
 public:
  GroupShape(const Crowd& crowd, const Profiles& profiles, std::span<const uint32_t> agents) {
    constexpr double kMarchingGapM = 0.3;
    const auto count = static_cast<double>(agents.size());
    double ground = 0;
    for (const uint32_t agent : agents) {
      centre_ = centre_ + get(crowd.position, agent) * (1 / count);
      const double pitch = 2 * profiles[crowd.profile_of(agent)].body.radius + kMarchingGapM;
      ground += pitch * pitch;
    }
    // In a full disc, the mean square of the distance from the centre is half that of the radius.
    radius_ = std::sqrt(ground / std::numbers::pi);
    double spread_sq = 0;
    for (const uint32_t agent : agents)
      spread_sq += 2 * length_sq(get(crowd.position, agent) - centre_) / count;
    if (!agents.empty()) scale_ = radius_ / std::max(std::sqrt(spread_sq), radius_);
  }

  /// Returns the place in the group, from its centre, of the member that stands at `position`.
  Vec2 offset_of(Vec2 position) const {
    constexpr double kFurthestInRadii = 2;
    return clamp_length((position - centre_) * scale_, kFurthestInRadii * radius_);
  }

 private:
  Vec2 centre_;
  double radius_ = 0;
  double scale_ = 1;
};

/// Returns where a member stands when its group is at `point`. It closes up where walls are near.
inline Spot place_in_group(const Level& any_floor, Spot point, Vec2 offset, double radius) {
  if (offset == Vec2{}) return point;
  const Level& level = any_floor.on_floor(any_floor.locate(point).floor);
  for (const double share : {1.0, 0.7, 0.4, 0.2}) {
    const Vec2 place = point + offset * share;
    if (level.ground().contains(place) && level.walkable(point, place, radius))
      return level.footing_at(place, point.z);
  }
  return point;
}

}  // namespace hordewire
