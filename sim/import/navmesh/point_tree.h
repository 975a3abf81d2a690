#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "sim/level/capsule.h"

namespace hordewire {

/// Finds the points in a capsule. It is a k-d tree laid out in one array: the middle point of each
/// range splits the rest across the longer side of their box.
class PointTree {
 public:
  struct Point {
    Vec2 at;
    uint32_t id = 0;
  };

  explicit PointTree(std::vector<Point> points) : points_(std::move(points)) {
    for (const Point& point : points_) box_.add(point.at);
    arrange(points_, box_);
  }

  /// Calls `visit(point)` for each, and returns how many points it had to look at.
  size_t for_each_in(const Capsule& area, auto visit) const {
    return search(points_, box_, area, visit);
  }

 private:
  static double Vec2::* longer_side(const Rect& box) {
    return box.size().x >= box.size().y ? &Vec2::x : &Vec2::y;
  }
  static std::pair<Rect, Rect> split(const Rect& box, Vec2 at) {
    const auto axis = longer_side(box);
    std::pair halves{box, box};
    halves.first.max.*axis = halves.second.min.*axis = at.*axis;
    return halves;
  }

  static bool may_touch(const Rect& box, const Capsule& area) {
    const Rect reach = area.bounds();
    if (reach.max.x < box.min.x || reach.min.x > box.max.x || reach.max.y < box.min.y ||
        reach.min.y > box.max.y) {
      return false;
    }
    const Vec2 along = area.b - area.a;
    const Vec2 half = box.grown(area.radius).size() * 0.5;
    return std::abs(cross(along, (box.min + box.max) * 0.5 - area.a)) <=
           std::abs(along.x) * half.y + std::abs(along.y) * half.x;
  }

  static void arrange(std::span<Point> points, const Rect& box) {
    if (points.size() < 2) return;
    const size_t middle = points.size() / 2;
    std::ranges::nth_element(points, points.begin() + middle, {},
                             [axis = longer_side(box)](const Point& p) { return p.at.*axis; });
    const auto [low, high] = split(box, points[middle].at);
    arrange(points.first(middle), low);
    arrange(points.subspan(middle + 1), high);
  }

  static size_t search(std::span<const Point> points, const Rect& box, const Capsule& area,
                       auto& visit) {
    if (points.empty() || !may_touch(box, area)) return 0;
    const size_t middle = points.size() / 2;
    if (area.within(points[middle].at, 0)) visit(points[middle]);
    const auto [low, high] = split(box, points[middle].at);
    return 1 + search(points.first(middle), low, area, visit) +
           search(points.subspan(middle + 1), high, area, visit);
  }

  std::vector<Point> points_;
  Rect box_;
};

}  // namespace hordewire
