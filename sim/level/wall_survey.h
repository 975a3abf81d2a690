#pragma once

#include "sim/level/wall_index.h"

namespace hordewire {

/// Does what `WallIndex::clearance_at` does for a batch of points, and looks for a lone wall near
/// each. All their quads go into one list, so that no branch depends on how many a point has, and
/// the processor overlaps each point's wait for memory with the next one's.
class WallSurvey {
 public:
  /// The walls of so many points still fit the nearest cache.
  static constexpr size_t kMostPoints = 64;

  struct Finding {
    float clearance;
    /// This is null unless there is just one wall that may be in range.
    const Wall* only;
  };

  struct Query {
    const WallIndex* index;
    Vec2 at;
    float range;
  };

  /// Surveys `query(0)` and those after it.
  [[gnu::always_inline]] void run(size_t count, auto query) {
    HORDEWIRE_ASSERT(count <= kMostPoints);
    std::array<const WallIndex::Bin*, kMostPoints> bins;
    for (uint32_t number = 0; number < count; ++number) {
      const auto [index, at, range] = query(number);
      const auto [quads, known_m] = index->nearby(at);
      prefetch_lines<1>(bins[number] = quads);
      // Where the range goes beyond what the quads cover, no wall is known to be the only one.
      points_[number] = Point{.clearances = WallQuad::Lanes{} + known_m,
                              .counts = -(WallQuad::Lanes{} + range > known_m),
                              .handles = WallQuad::Ints{},
                              .x = static_cast<float>(at.x),
                              .y = static_cast<float>(at.y),
                              .range = range,
                              .quads = nullptr,
                              .walls = index->all()};
    }
    std::array<Test, kMostPoints * kListedQuads> tests;
    size_t listed = 0;
    for (uint32_t number = 0; number < count; ++number) {
      const std::span<const WallQuad> quads = *bins[number];
      points_[number].quads = quads.data();
#pragma GCC unroll 4
      for (uint32_t i = 0; i < kListedQuads; ++i) tests[listed + i] = number * kListedQuads + i;
      listed += std::min(quads.size(), kListedQuads);
      for (size_t i = kListedQuads; i < quads.size(); ++i) points_[number].meet(quads[i]);
    }
    const auto quad_of = [&](Test test) {
      return points_[test / kListedQuads].quads + test % kListedQuads;
    };
    for (const Test test : std::span(tests).first(listed))
      prefetch_lines<sizeof(WallQuad) / 64>(quad_of(test));
    for (const Test test : std::span(tests).first(listed))
      points_[test / kListedQuads].meet(*quad_of(test));
  }

  [[gnu::always_inline]] Finding operator[](size_t number) const {
    const Point& point = points_[number];
    const bool is_lone = WallQuad::total(point.counts) == 1;
    const Wall* wall = point.walls + (is_lone ? WallQuad::total(point.handles) : 0);
    return {WallQuad::lowest(point.clearances), is_lone ? wall : nullptr};
  }

  /// Starts to fetch the walls that are in range of a point, or at least most of them.
  [[gnu::always_inline]] void prefetch_walls(size_t number) const {
    const Point& point = points_[number];
    const WallQuad::Ints handles = point.handles & (point.counts == 1);
#pragma GCC unroll 4
    for (size_t lane = 0; lane < WallQuad::kLanes; ++lane) {
      const Wall* wall = point.walls + handles[lane];
      prefetch_lines<1>(wall);
      prefetch_lines<1>(reinterpret_cast<const std::byte*>(wall) + sizeof(Wall) - 1);
    }
  }

 private:
  static constexpr size_t kListedQuads = 4;

  struct Point {
    [[gnu::always_inline]] void meet(const WallQuad& quad) {
      const WallQuad::Lanes distances = quad.distances(x, y);
      clearances = WallQuad::least(clearances, distances);
      counts -= distances < range;
      handles |= (distances < range) & quad.handles();
    }
    WallQuad::Lanes clearances;
    WallQuad::Ints counts;
    WallQuad::Ints handles;
    float x, y, range;
    const WallQuad* quads;
    const Wall* walls;
  };
  /// A point's number, and then that of one of its quads.
  using Test = uint32_t;

  std::array<Point, kMostPoints> points_;
};

}  // namespace hordewire
