#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "sim/level/heights.h"
#include "sim/level/level.h"

namespace hordewire {

/// A box, or a ring, which is a disc when its inner radius is 0, or a slice of a disc.
struct Area {
  static Area box(Vec2 center, Vec2 size, double turns);
  static Area ring(Vec2 center, double inner_radius, double outer_radius);
  static Area cone(Vec2 tip, Vec2 direction, double turns, double radius);

  /// No part of the area is further than this from `center`.
  double reach() const { return is_box ? length(half_size) : outer_radius; }
  bool touches(Spot point, double radius) const;
  /// Point `index` of `count` that cover the area evenly, yet in no visible pattern.
  Vec2 sample(size_t index, size_t count, uint64_t seed) const;

  Vec2 center;
  HeightRange heights;
  bool is_box = false;
  Vec2 half_size;
  Vec2 axis;
  double inner_radius = 0;
  double outer_radius = 0;
  /// The width of a slice, about `axis`, and the way to its left side from there.
  double turns = 1;
  Vec2 side;
};

/// Appends the free ground that there is over and under a point.
using FreeGround = std::function<void(Vec2 point, std::vector<Footing>& found)>;

/// Returns up to `count` points spread evenly over the part of `area` that is free. There are
/// fewer only if very little of it is.
std::vector<Footing> fill_area(const Area& area, size_t count, uint64_t seed,
                               const FreeGround& find_free);

}  // namespace hordewire
