#pragma once

#include <array>
#include <optional>

#include "sim/level/capsule.h"
#include "sim/level/convex.h"

namespace hordewire {

/// A triangle of a level's walkable surface.
class Face {
 public:
  /// The corners may wind either way. An upright triangle, or one with no area, gives nothing.
  static std::optional<Face> of(Spot a, Spot b, Spot c) {
    constexpr double kSteepestSlope = 50;
    constexpr double kLeastArea = 1e-8;
    if (cross(b - a, c - a) < 0) std::swap(b, c);
    const double twice_area = cross(b - a, c - a);
    if (twice_area < 2 * kLeastArea) return {};
    Face face;
    face.corners_ = {a, b, c};
    face.plane_ = {
        a, (left_of(b - a) * (c.z - a.z) - left_of(c - a) * (b.z - a.z)) * (1 / twice_area), a.z};
    for (size_t i = 0; i < 3; ++i)
      face.inwards_[i] = left_of(unit(face.corners_[(i + 1) % 3] - face.corners_[i]));
    face.low_ = std::min({a.z, b.z, c.z});
    face.high_ = std::max({a.z, b.z, c.z});
    return length(face.plane_.slope) < kSteepestSlope ? std::optional(face) : std::nullopt;
  }

  const std::array<Vec2, 3>& corners() const { return corners_; }
  Convex polygon() const { return {corners_.begin(), corners_.end()}; }
  Vec2 centre() const { return (corners_[0] + corners_[1] + corners_[2]) * (1.0 / 3); }
  std::array<HalfPlane, 3> sides() const {
    return {{{corners_[0], inwards_[0]}, {corners_[1], inwards_[1]}, {corners_[2], inwards_[2]}}};
  }
  /// Its function is the height.
  const HalfPlane& plane() const { return plane_; }
  double low() const { return low_; }
  double high() const { return high_; }
  double height_at(Vec2 point) const { return std::clamp(plane_.at(point), low_, high_); }
  Spot spot_at(Vec2 point) const { return {point, height_at(point)}; }

  /// How far inside the point lies, which is negative outside.
  double inset(Vec2 point) const {
    return std::min({dot(inwards_[0], point - corners_[0]), dot(inwards_[1], point - corners_[1]),
                     dot(inwards_[2], point - corners_[2])});
  }
  Vec2 nearest(Vec2 point) const {
    if (inset(point) >= 0) return point;
    const auto on_edge = [&](size_t i) {
      return Capsule{corners_[i], corners_[(i + 1) % 3]}.nearest(point);
    };
    return std::ranges::min({on_edge(0), on_edge(1), on_edge(2)}, {},
                            [&](Vec2 at) { return length_sq(at - point); });
  }

 private:
  std::array<Vec2, 3> corners_;
  std::array<Vec2, 3> inwards_;
  HalfPlane plane_;
  double low_ = 0;
  double high_ = 0;
};

}  // namespace hordewire
