#pragma once

// Convex polygons, as seen from above. Their corners run anticlockwise.

#include <algorithm>
#include <array>
#include <span>
#include <vector>

#include "base/vec2.h"

namespace hordewire {

using Convex = std::vector<Vec2>;

/// The points at which a linear function is not negative.
struct HalfPlane {
  /// The ground to the left of an edge. The function is then the distance from that.
  static HalfPlane left_of_edge(Vec2 from, Vec2 to) { return {from, left_of(unit(to - from))}; }

  double at(Vec2 point) const { return value + dot(slope, point - origin); }
  HalfPlane plus(double more) const { return {origin, slope, value + more}; }
  HalfPlane flipped() const { return {origin, slope * -1, -value}; }

  Vec2 origin;
  Vec2 slope;
  double value = 0;
};

inline std::array<HalfPlane, 4> sides_of(const Rect& box) {
  return {{{box.min, {1, 0}}, {box.min, {0, 1}}, {box.max, {-1, 0}}, {box.max, {0, -1}}}};
}

inline Convex clipped(Convex polygon, const HalfPlane& kept) {
  if (std::ranges::all_of(polygon, [&](Vec2 point) { return kept.at(point) >= 0; })) return polygon;
  Convex result;
  result.reserve(polygon.size() + 1);
  Vec2 from = polygon.back();
  for (const Vec2 to : polygon) {
    const double before = kept.at(from);
    const double after = kept.at(to);
    if (before * after < 0) result.push_back(from + (to - from) * (before / (before - after)));
    if (after >= 0) result.push_back(to);
    from = to;
  }
  return result;
}

inline Convex clipped(Convex polygon, std::span<const HalfPlane> sides) {
  for (const HalfPlane& side : sides) polygon = clipped(std::move(polygon), side);
  return polygon;
}

inline double area_of(std::span<const Vec2> polygon) {
  double twice = 0;
  for (size_t i = 2; i < polygon.size(); ++i)
    twice += cross(polygon[i - 1] - polygon[0], polygon[i] - polygon[0]);
  return twice / 2;
}

inline Rect bounds_of(std::span<const Vec2> points) {
  Rect box;
  for (const Vec2 point : points) box.add(point);
  return box;
}

/// Whether it is about a millimetre wide or less, as where rounding lets two faces overlap.
inline bool is_a_sliver(std::span<const Vec2> polygon) {
  return polygon.size() < 3 || area_of(polygon) <= 0.001 * length(bounds_of(polygon).size());
}

/// A part of a segment, as shares of the way from its start to its end.
struct SegmentPart {
  bool empty() const { return begin >= end; }
  /// Keeps the part where a linear function with these values at the two ends is not negative.
  void keep(double at_start, double at_end) {
    if (at_start >= 0 && at_end >= 0) return;
    if (at_start < 0 && at_end < 0) {
      end = begin;
    } else if (at_start < 0) {
      begin = std::max(begin, at_start / (at_start - at_end));
    } else {
      end = std::min(end, at_start / (at_start - at_end));
    }
  }

  double begin = 0;
  double end = 1;
};

}  // namespace hordewire
