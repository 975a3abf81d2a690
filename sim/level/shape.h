#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "sim/level/capsule.h"

namespace hordewire {

std::vector<Vec2> box_corners(Vec2 center, Vec2 size, double turns);

/// The ground that one obstacle covers.
class Shape {
 public:
  Shape() = default;
  static Shape box(Vec2 center, Vec2 size, double turns);
  static Shape circle(Vec2 center, double radius);
  static Shape wall(std::span<const Vec2> points, double thickness);
  /// Solid wherever an odd number of rings enclose. Winding and first corner change nothing.
  static Shape polygon(std::span<const std::vector<Vec2>> rings);

  const std::vector<Capsule>& edges() const { return edges_; }
  const Rect& bounds() const { return bounds_; }
  double outline_m() const { return outline_m_; }
  bool contains(Vec2 point) const;
  /// Returns the point of the outline that is nearest to `point`. It reads every edge.
  Vec2 nearest(Vec2 point) const;
  /// Returns points that lie `offset` outside the outline, about `spacing` apart.
  std::vector<Vec2> rim(double offset, double spacing) const;

 private:
  Shape(std::vector<Capsule> edges, bool filled);
  size_t band_at(double y) const;

  std::vector<Capsule> edges_;
  bool filled_ = false;
  Rect bounds_;
  double outline_m_ = 0;
  /// The edges that reach into each horizontal band, so that `contains` reads few of them.
  std::vector<std::vector<uint32_t>> bands_;
};

}  // namespace hordewire
