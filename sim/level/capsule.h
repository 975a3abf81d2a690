#pragma once

#include <algorithm>

#include "base/vec2.h"

namespace hordewire {

/// How far a ray from the origin goes before it is in a disc, or infinity. `along` has length 1.
inline double disc_entry(Vec2 centre, Vec2 along, double radius) {
  const double half_chord_sq = radius * radius - cross(along, centre) * cross(along, centre);
  if (half_chord_sq < 0 || dot(along, centre) + std::sqrt(half_chord_sq) < 0)
    return Rect::kInfinity;
  return std::max(dot(along, centre) - std::sqrt(half_chord_sq), 0.0);
}

/// All points within `radius` of a segment. Every obstacle's surface is made of these.
struct Capsule {
  Vec2 a;
  Vec2 b;
  double radius = 0;

  /// Copied whole, points that came in registers would go through memory, and stall the load.
  static Capsule between(Vec2 from, Vec2 to, double radius) {
    return {{from.x, from.y}, {to.x, to.y}, radius};
  }

  /// The point of the segment that is nearest to `p`.
  Vec2 nearest(Vec2 p) const {
    const Vec2 along = b - a;
    const double progress = dot(p - a, along);
    if (progress <= 0) return a;
    const double span = length_sq(along);
    return progress >= span ? b : a + along * (progress / span);
  }

  Vec2 nearest_on_surface(Vec2 p) const { return nearest(p) + unit(p - nearest(p)) * radius; }
  /// Returns the distance from `p` to the surface, which is negative inside.
  double distance(Vec2 p) const { return length(p - nearest(p)) - radius; }

  bool within(Vec2 p, double range) const {
    return length_sq(p - nearest(p)) < (radius + range) * (radius + range);
  }

  /// Whether the way from `from` to `to` crosses the segment or ends on it.
  bool cuts(Vec2 from, Vec2 to) const {
    const double from_side = cross(b - a, from - a);
    return from_side != 0 && from_side * cross(b - a, to - a) <= 0 &&
           cross(to - from, a - from) * cross(to - from, b - from) <= 0;
  }

  bool touches(const Capsule& other) const {
    const double reach = radius + other.radius;
    // Most pairs are told apart by both ends lying well to one side of the other's line.
    const Vec2 along = other.b - other.a;
    const double side_a = cross(along, a - other.a);
    const double side_b = cross(along, b - other.a);
    if (side_a * side_b > 0 &&
        std::min(side_a * side_a, side_b * side_b) > reach * reach * length_sq(along)) {
      return false;
    }
    return cuts(other.a, other.b) || within(other.a, other.radius) ||
           within(other.b, other.radius) || other.within(a, radius) || other.within(b, radius);
  }

  /// How far a ray from outside goes before it meets the surface, or infinity. `along` has
  /// length 1.
  double entry(Vec2 from, Vec2 along) const {
    double first =
        std::min(disc_entry(a - from, along, radius), disc_entry(b - from, along, radius));
    const Vec2 axis = unit(b - a);
    const double aside = cross(axis, from - a);
    const double closing = aside > 0 ? -cross(axis, along) : cross(axis, along);
    if (closing <= 0 || std::abs(aside) < radius) return first;
    const double to_side = (std::abs(aside) - radius) / closing;
    const double progress = dot(from + along * to_side - a, axis);
    return progress >= 0 && progress <= length(b - a) ? std::min(first, to_side) : first;
  }

  Rect bounds() const {
    Rect box{a, a};
    box.add(b);
    return box.grown(radius);
  }
};

}  // namespace hordewire
