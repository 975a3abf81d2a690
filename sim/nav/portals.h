#pragma once

// The ways out of a floor's grid: to a *twin*, which is the same ground on another floor, and by
// links. A `level` here is one floor's copy.

#include <bit>

#include "sim/nav/nav_grid.h"

namespace hordewire {

/// Returns a bit for each other floor that has the ground at `point`.
inline uint64_t other_floors_at(const Level& level, Vec2 point) {
  const auto ground = level.floors() ? level.floors()->on(level.floor(), point) : std::nullopt;
  return ground ? level.floors()->floors_at(*ground) & ~(uint64_t{1} << level.floor()) : 0;
}

/// Calls `visit(twin)` for each twin of the node at `point`. `node_at(cell)` returns where the node
/// of any cell is.
void for_each_twin(const Level& level, Vec2 point, auto node_at, auto visit) {
  for (uint64_t floors = other_floors_at(level, point); floors != 0; floors &= floors - 1) {
    const Level& other = level.on_floor(std::countr_zero(floors));
    const std::optional<Vec2> node = node_at(other.own_cell_at(point));
    // Near a cut, a floor may have put its node elsewhere in the cell.
    if (node && (*node == point || (level.passable(point, *node, Level::kRayRadiusM) &&
                                    other.passable(point, *node, Level::kRayRadiusM))))
      visit(other.own_cell_at(point));
  }
}

/// Whether a body at `point` is in plain view of a link's end, on the same ground.
inline bool is_beside(const Level& level, Vec2 point, Spot end) {
  // An end may lie right on a wall, or on the brink of a ledge, whose foot is not beside it.
  const Vec2 before = Level::short_of(end, point);
  return level.holds(end) && level.passable(point, before, Level::kRayRadiusM) &&
         (!level.floors() ||
          std::abs(level.footing_at(before, end.z).z - end.z) <= level.floors()->max_step());
}

/// Returns the cell of the nearest node that is beside a link's end.
std::optional<Cell> cell_beside(const Level& any_floor, const Footing& end, double radius,
                                auto node_at) {
  const Level& level = any_floor.on_floor(end.floor);
  const Rect near = Rect::around(end, link_reach_m(radius));
  const Cell first = level.own_cell_at(near.min);
  const Cell last = level.own_cell_at(near.max);
  std::optional<Cell> best;
  double least = Rect::kInfinity;
  for (int32_t y = first.y; y <= last.y; ++y) {
    for (int32_t x = first.x; x <= last.x; ++x) {
      const std::optional<Vec2> node = node_at(Cell{x, y});
      if (!node || !near.contains(*node) || length_sq(*node - end) >= least ||
          !is_beside(level, *node, end))
        continue;
      least = length_sq(*node - end);
      best = Cell{x, y};
    }
  }
  return best;
}

/// Returns the cell's twin on the floor that owns its ground, or else the cell itself.
inline Cell owner_of(const Level& any_floor, const NavGrid& grid, Cell cell) {
  const std::optional<Vec2> node = grid.node_at(cell);
  return node ? on_floor(cell, any_floor.at(cell).footing_at(*node, 0).floor) : cell;
}

}  // namespace hordewire
