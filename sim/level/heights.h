#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "base/vec2.h"

namespace hordewire {

/// No floor lies nearer than this over another, so bodies that are so far apart never meet.
inline constexpr double kLeastHeadroomM = 1.5;
/// Agents and targets look from this far above their feet, and are seen there.
inline constexpr double kEyeHeightM = 1.4;
/// A shot hits a body up to this far above its feet, or up to its width if that is more.
inline constexpr double kBodyHeightM = 1.8;

inline bool are_level(double one_z, double other_z) {
  return std::abs(one_z - other_z) < kLeastHeadroomM;
}

inline Spot raised(Spot spot, double by) { return {spot, spot.z + by}; }

inline double height_of_body(double radius) { return std::max(kBodyHeightM, 2 * radius); }

/// Whether a shot of `width` at the height `z` is level with a body that stands at `feet_z`.
inline bool is_level_with_body(double z, double width, double feet_z, double radius) {
  return z + width >= feet_z && z - width <= feet_z + height_of_body(radius);
}

/// A point on a level's surface, with the floor whose own ground that is.
struct Footing : Spot {
  uint32_t floor = 0;
};

/// The heights that an obstacle or an area is limited to. As constructed, it has them all.
struct HeightRange {
  bool is_limited() const { return min > -Rect::kInfinity || max < Rect::kInfinity; }
  bool contains(double z) const { return min <= z && z <= max; }
  /// It is like a box: a floor at its bottom is in it, and one on its top is not. Baked floors are
  /// seldom at their nominal heights, so both have some leeway.
  bool holds_floor(double z) const {
    constexpr double kLeewayM = 0.25;
    return min - kLeewayM <= z && z <= std::max(max - kLeewayM, min + kLeewayM);
  }

  double min = -Rect::kInfinity;
  double max = Rect::kInfinity;
};

}  // namespace hordewire
