#pragma once

#include "base/vec2.h"

namespace hordewire {

/// Moves, turns, mirrors and stretches the plane.
struct Affine {
  Vec2 x_axis{1, 0};
  Vec2 y_axis{0, 1};
  Vec2 origin;

  static Affine shift(Vec2 by) { return {.origin = by}; }
  static Affine scale(Vec2 by) { return {{by.x, 0}, {0, by.y}}; }
  Vec2 direction(Vec2 v) const { return x_axis * v.x + y_axis * v.y; }
  Vec2 operator()(Vec2 point) const { return origin + direction(point); }
  /// Returns the map that applies `first`, and then this one.
  Affine operator*(const Affine& first) const {
    return {direction(first.x_axis), direction(first.y_axis), (*this)(first.origin)};
  }
};

}  // namespace hordewire
