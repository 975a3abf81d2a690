#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "base/prefetch.h"
#include "sim/level/capsule.h"
#include "sim/level/page_map.h"
#include "sim/level/wall_quad.h"

namespace hordewire {

struct Wall : Capsule {
  uint32_t obstacle = 0;
  bool blocks_movement = true;
  bool blocks_sight = true;
  /// Its obstacle is limited to some heights.
  bool has_heights = false;
};

/// Every obstacle's surface, in sparse 8 m bins. A bin holds the walls within some reach of it, so
/// that the common query reads one bin. Queries may offer a wall twice, and walls a little too far.
class WallIndex {
 public:
  explicit WallIndex(double reach_m) : reach_m_(reach_m) {}

  /// The 32 m pages that have walls in or near them.
  std::vector<Cell> pages() const;

  uint32_t insert(const Wall& wall);
  void erase(std::span<const uint32_t> handles);

  /// Starts to fetch what a query at `point` reads first. With no test of the bin's size, which
  /// could not be predicted.
  void prefetch(Vec2 point) const {
    constexpr size_t kLines = 6;
    prefetch_lines<kLines>(bin(bin_at(point)).data());
  }

  /// Returns a lower bound on the distance from `point` to any wall. That is cheaper than asking
  /// which are near, and is at most `max_clearance()`.
  float clearance_at(Vec2 point) const {
    const Nearby near = nearby(point);
    auto clearance = WallQuad::Lanes{} + near.known_m;
    for (const WallQuad& quad : *near.quads) {
      clearance = WallQuad::least(
          clearance, quad.distances(static_cast<float>(point.x), static_cast<float>(point.y)));
    }
    return WallQuad::lowest(clearance);
  }
  /// All but the last of a bin's quads are full.
  using Bin = std::vector<WallQuad>;
  struct Nearby {
    const Bin* quads;
    /// No other wall is nearer than this.
    float known_m = 0;
  };
  [[gnu::always_inline]] Nearby nearby(Vec2 point) const {
    const Cell at = bin_at(point);
    const Vec2 off_centre = point - Vec2{at.x + 0.5, at.y + 0.5} * kBinM;
    return {&bin(at), static_cast<float>(max_clearance() -
                                         std::max(std::abs(off_centre.x), std::abs(off_centre.y)))};
  }
  /// The handles in the quads are indices into this.
  const Wall* all() const { return walls_.data(); }
  double max_clearance() const { return kBinM / 2 + reach_m_; }

  /// Whether any wall `counts` whose surface may be within `range` of `point`. A search for the
  /// nearest may lower `range` as it goes, so the point's own bin is tried first.
  [[gnu::always_inline]] bool any_near(Vec2 point, const double& range, auto counts) const {
    const auto any_in = [&](Cell at) __attribute__((always_inline)) {
      for (const WallQuad& quad : bin(at)) {
        for (unsigned lanes = near_in(quad, point, range); lanes != 0; lanes &= lanes - 1) {
          if (counts(walls_[quad.handle(std::countr_zero(lanes))])) return true;
        }
      }
      return false;
    };
    const Cell own = bin_at(point);
    if (any_in(own)) return true;
    if (range <= reach_m_) return false;
    const Rect box = Rect::around(point, range - reach_m_);
    const Cell first = bin_at(box.min);
    const Cell last = bin_at(box.max);
    for (int32_t y = first.y; y <= last.y; ++y) {
      for (int32_t x = first.x; x <= last.x; ++x) {
        if (Cell{x, y} != own && any_in({x, y})) return true;
      }
    }
    return false;
  }
  /// Calls `visit(wall)` for each of those walls.
  void for_each_near(Vec2 point, const double& range, auto visit) const {
    any_near(point, range, [&](const Wall& wall) {
      visit(wall);
      return false;
    });
  }

  /// Whether any wall that `counts` touches `sweep`. Those near `sweep.a` are tried first.
  bool any_touches(const Capsule& sweep, auto counts) const {
    const WallQuad::Probe probe(sweep);
    return any_quad_along(sweep, [&](const WallQuad& quad) __attribute__((always_inline)) {
      return any_of(quad, quad.across(probe), sweep, counts);
    });
  }
  /// Does the same more quickly, for a `counts` that takes every wall which blocks movement and is
  /// within `core_radius` of the sweep's spine.
  bool any_blocks(const Capsule& sweep, double core_radius, auto counts) const {
    const WallQuad::Probe probe(sweep);
    return any_quad_along(sweep, [&](const WallQuad& quad) __attribute__((always_inline)) {
      const unsigned lanes = quad.across(probe);
      if (lanes == 0) return false;
      const WallQuad::Verdict verdict = quad.judge(probe, static_cast<float>(core_radius));
      return verdict.is_blocked || any_of(quad, lanes & verdict.maybe, sweep, counts);
    });
  }

 private:
  static constexpr double kBinM = 8;
  static constexpr int kPageBits = 2;
  static constexpr int kPageSide = 1 << kPageBits;
  static_assert(kPageSide * kBinM == kPageM);

  struct Page {
    std::array<Bin, size_t{kPageSide} * kPageSide> bins;
    size_t entries = 0;
  };

  /// The bins that a segment passes through, in order.
  struct BinWalk {
    [[gnu::always_inline]] BinWalk(Vec2 from, Vec2 to) : at(bin_at(from)) {
      const Cell end = bin_at(to);
      const Vec2 way{std::abs(to.x - from.x), std::abs(to.y - from.y)};
      step = {end.x < at.x ? -1 : 1, end.y < at.y ? -1 : 1};
      steps_left = std::abs(end.x - at.x) + std::abs(end.y - at.y);
      const auto to_border = [](int32_t bin, int32_t last, double start) {
        return bin == last ? 1e30 : std::abs((bin + (last > bin ? 1 : 0)) * kBinM - start);
      };
      lead = to_border(at.x, end.x, from.x) * (way.y + 1e-12) -
             to_border(at.y, end.y, from.y) * (way.x + 1e-12);
      stride = {way.y * kBinM, way.x * -kBinM};
    }
    void advance() {
      const bool along_x = lead < 0;
      at = at + (along_x ? Cell{step.x, 0} : Cell{0, step.y});
      lead += along_x ? stride.x : stride.y;
      --steps_left;
    }
    Cell at;
    Cell step;
    double lead = 0;  // Negative while the next border across x comes before that across y.
    Vec2 stride;      // What a step along each axis adds to it.
    int32_t steps_left = 0;
  };

  [[gnu::always_inline]] bool any_of(const WallQuad& quad, unsigned lanes, const Capsule& sweep,
                                     auto& counts) const {
    for (; lanes != 0; lanes &= lanes - 1) {
      const Wall& wall = walls_[quad.handle(std::countr_zero(lanes))];
      if (counts(wall) && wall.touches(sweep)) return true;
    }
    return false;
  }
  [[gnu::always_inline]] bool any_quad_along(const Capsule& sweep, auto test) const {
    const auto any_in = [&](Cell at) __attribute__((always_inline)) {
      for (const WallQuad& quad : bin(at)) {
        if (test(quad)) return true;
      }
      return false;
    };
    const auto any_bin = [&](auto test_bin) {
      for (BinWalk walk(sweep.a, sweep.b); !test_bin(walk.at); walk.advance()) {
        if (walk.steps_left == 0) return false;
      }
      return true;
    };
    if (sweep.radius <= reach_m_) return any_bin(any_in);
    const int32_t spread = 1 + bin_at({sweep.radius - reach_m_, 0}).x;
    return any_bin([&](Cell at) {
      for (int32_t y = -spread; y <= spread; ++y) {
        for (int32_t x = -spread; x <= spread; ++x) {
          if (any_in(at + Cell{x, y})) return true;
        }
      }
      return false;
    });
  }

  static Cell bin_at(Vec2 point) { return cell_at(point * (1 / kBinM)); }
  static size_t index_in_page(Cell at) {
    return (at.y & (kPageSide - 1)) * kPageSide + (at.x & (kPageSide - 1));
  }
  [[gnu::always_inline]] const Bin& bin(Cell at) const {
    const Page* page = pages_.find(at.coarser(kPageBits));
    return page ? page->bins[index_in_page(at)] : no_walls_;
  }
  static unsigned near_in(const WallQuad& quad, Vec2 point, double range) {
    return quad.near(static_cast<float>(point.x), static_cast<float>(point.y),
                     static_cast<float>(range));
  }
  /// Returns how many walls it took.
  size_t take_out(Bin& from, std::span<const uint32_t> sorted_handles) const;
  void find_bins(const Capsule& wall, Cell first, Cell last, std::vector<Cell>& found) const;
  std::vector<Cell> bins_of(const Capsule& wall) const;

  double reach_m_;
  std::vector<Wall> walls_;
  std::vector<uint32_t> free_handles_;
  PageMap<Page> pages_;
  Bin no_walls_;
  size_t pages_emptied_ = 0;
};

}  // namespace hordewire
