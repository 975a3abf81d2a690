#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>

namespace hordewire {

/// A point or vector in metres. Doubles hold every fixed-point position exactly.
struct Vec2 {
  double x = 0;
  double y = 0;
  bool operator==(const Vec2&) const = default;
};

constexpr Vec2 operator+(Vec2 a, Vec2 b) { return {a.x + b.x, a.y + b.y}; }
constexpr Vec2 operator-(Vec2 a, Vec2 b) { return {a.x - b.x, a.y - b.y}; }
constexpr Vec2 operator*(Vec2 v, double scale) { return {v.x * scale, v.y * scale}; }
constexpr double dot(Vec2 a, Vec2 b) { return a.x * b.x + a.y * b.y; }
constexpr double cross(Vec2 a, Vec2 b) { return a.x * b.y - a.y * b.x; }
constexpr Vec2 left_of(Vec2 v) { return {-v.y, v.x}; }
constexpr double length_sq(Vec2 v) { return dot(v, v); }
inline double length(Vec2 v) { return std::sqrt(length_sq(v)); }

/// The direction of `v`, or zero if it has none.
inline Vec2 unit(Vec2 v) {
  const double size = length(v);
  return size > 1e-9 ? v * (1 / size) : Vec2{};
}

/// Shortens `v` to at most `limit`, keeping its direction.
inline Vec2 clamp_length(Vec2 v, double limit) {
  return length_sq(v) <= limit * limit ? v : unit(v) * limit;
}

/// Turns `v` by the angle of the unit vector `axis`.
constexpr Vec2 rotate(Vec2 v, Vec2 axis) { return axis * v.x + left_of(axis) * v.y; }

/// A point with its height. Unless a function says otherwise, that is the height of the floor
/// there.
struct Spot : Vec2 {
  double z = 0;

  bool operator==(const Spot&) const = default;
};

/// A point as users give it, which may leave its height out.
struct Location : Vec2 {
  std::optional<double> z;
};

/// An axis-aligned rectangle, edges included. It starts empty.
struct Rect {
  static constexpr double kInfinity = std::numeric_limits<double>::infinity();
  Vec2 min{kInfinity, kInfinity};
  Vec2 max{-kInfinity, -kInfinity};

  static Rect around(Vec2 center, double reach) { return Rect{center, center}.grown(reach); }
  bool empty() const { return min.x > max.x || min.y > max.y; }
  Vec2 size() const { return max - min; }
  Rect grown(double by) const { return {min - Vec2{by, by}, max + Vec2{by, by}}; }
  bool contains(Vec2 p) const {
    return min.x <= p.x && p.x <= max.x && min.y <= p.y && p.y <= max.y;
  }
  bool overlaps(const Rect& other) const {
    return min.x <= other.max.x && other.min.x <= max.x && min.y <= other.max.y &&
           other.min.y <= max.y;
  }
  Vec2 clamp(Vec2 p) const {
    return {std::min(std::max(p.x, min.x), max.x), std::min(std::max(p.y, min.y), max.y)};
  }
  void add(Vec2 p) { add(Rect{p, p}); }
  void add(const Rect& other) {
    min = {std::min(min.x, other.min.x), std::min(min.y, other.min.y)};
    max = {std::max(max.x, other.max.x), std::max(max.y, other.max.y)};
  }
};

}  // namespace hordewire
