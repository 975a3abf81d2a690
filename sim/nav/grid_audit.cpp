#include "sim/nav/grid_audit.h"

#include <algorithm>
#include <bit>
#include <deque>
#include <set>
#include <vector>

#include "base/hash.h"
#include "sim/nav/nav_grid.h"

namespace hordewire {
namespace {

constexpr double kMostAuditedCells = 2048.0 * 2048;
constexpr size_t kMostFinePoints = 1'000'000;
/// A passage with this much to spare always holds a point of the fine search.
constexpr double kFinePitchM = 0.1;
/// The grid finds an exact fit only between walls that are far apart, which those of so small a
/// body may not be. Its search is finer, and squeezes by half a pitch so that it meets every fit.
constexpr double kSmallBodyM = 0.25;
constexpr double kSmallPitchInRadii = 0.4;

/// The ground that agents may be on, or on an open plane, the walls and a way round them.
Rect audited_area(const Level& level, double radius) {
  const Rect walls = level.bounds().grown(2 + 2 * radius);
  return {level.ground().clamp(walls.min), level.ground().clamp(walls.max)};
}

bool is_too_large(const Rect& area) { return area.size().x * area.size().y > kMostAuditedCells; }

/// The connected pieces of a grid.
class Islands {
 public:
  struct Island {
    Vec2 start;
    size_t cells = 0;
    uint32_t label = 0;
    /// Of two islands of one size, one must count as the larger.
    std::pair<size_t, uint32_t> rank() const { return {cells, label}; }
  };

  Islands(const Level& level, double radius)
      : level_(level), area_(audited_area(level, radius)), grid_(radius, area_) {
    for_each_cell([&](Cell cell) {
      if (node(cell).exists && label(cell) == 0) fill_from(cell);
    });
  }

  const std::vector<Island>& all() const { return islands_; }
  size_t largest() const {
    return islands_.empty() ? 0 : std::ranges::max(islands_, {}, &Island::cells).cells;
  }

  /// The largest island that a body at `point` can step onto. It has no cells if there is none.
  Island largest_beside(Vec2 point) {
    Island most;
    for (int32_t i = 0; i < 9; ++i) {
      const Cell cell = cell_at(point) + Cell{i % 3 - 1, i / 3 - 1};
      if (!node(cell).exists || islands_[label(cell) - 1].rank() <= most.rank()) continue;
      if (level_.walkable(point, NavGrid::position(cell, node(cell)), grid_.radius()))
        most = islands_[label(cell) - 1];
    }
    return most;
  }

  void for_each_cell(auto visit) const {
    const Cell first = cell_at(area_.min);
    const Cell last = cell_at(area_.max);
    for (int32_t y = first.y; y <= last.y; ++y) {
      for (int32_t x = first.x; x <= last.x; ++x) visit(Cell{x, y});
    }
  }
  const Rect& area() const { return area_; }

 private:
  NavGrid::Node node(Cell cell) {
    if (!area_.contains({cell.x + 0.5, cell.y + 0.5})) return {};
    int64_t work = 0;
    return grid_.page(page_of(cell), level_, work).nodes[index_of(cell)];
  }
  /// A cell's label is one more than its island's index.
  uint32_t& label(Cell cell) { return labels_.obtain(page_of(cell))[index_of(cell)]; }

  void fill_from(Cell start) {
    Island& island = islands_.emplace_back(Island{NavGrid::position(start, node(start))});
    island.label = label(start) = islands_.size();
    for (std::vector<Cell> waiting{start}; !waiting.empty(); ++island.cells) {
      const Cell cell = waiting.back();
      waiting.pop_back();
      for (uint32_t edges = node(cell).edges; edges != 0; edges &= edges - 1) {
        const Cell next = cell + kSteps[std::countr_zero(edges)];
        if (!node(next).exists || std::exchange(label(next), islands_.size()) != 0) continue;
        waiting.push_back(next);
      }
    }
  }

  const Level& level_;
  Rect area_;
  NavGrid grid_;
  PageMap<std::array<uint32_t, kCellsPerPage>> labels_;
  std::vector<Island> islands_;
};

/// Returns where a body that sets out from `from` first meets a larger island. Each point that it
/// tries comes out of `budget`.
std::optional<Vec2> way_out(const Level& level, double radius, Islands& islands,
                            const Islands::Island& from, size_t& budget) {
  const bool small = radius < kSmallBodyM;
  const double pitch = small ? kSmallPitchInRadii * radius : kFinePitchM;
  const double squeezed = small ? radius - pitch / 2 : radius;
  const auto point_of = [&](Cell at) { return from.start + Vec2{1.0 * at.x, 1.0 * at.y} * pitch; };
  std::set<Cell> seen{Cell{}};
  for (std::deque<Cell> waiting{Cell{}}; !waiting.empty() && budget > 0; waiting.pop_front()) {
    --budget;
    const Vec2 point = point_of(waiting.front());
    if (islands.largest_beside(point).rank() > from.rank()) return point;
    for (const Cell step : kSteps) {
      const Cell next = waiting.front() + step;
      if (seen.contains(next) || !islands.area().contains(point_of(next)) ||
          !level.passable(point, point_of(next), squeezed)) {
        continue;
      }
      seen.insert(next);
      waiting.push_back(next);
    }
  }
  return {};
}

}  // namespace

std::optional<size_t> largest_island(const Level& level, double radius) {
  if (is_too_large(audited_area(level, radius))) return {};
  return Islands(level, radius).largest();
}

std::optional<GridAudit> audit_grid(const Level& level, double radius) {
  if (is_too_large(audited_area(level, radius))) return {};
  Islands islands(level, radius);
  GridAudit audit{.largest_island = islands.largest()};
  std::vector<Islands::Island> cut_off = islands.all();
  std::ranges::sort(cut_off, {}, &Islands::Island::rank);
  if (!cut_off.empty()) cut_off.pop_back();
  std::erase_if(cut_off, [&](const Islands::Island& island) {
    return islands.largest_beside(island.start).rank() > island.rank();
  });
  // A passage may also lie between the nodes altogether. One point of each cell stands for that.
  islands.for_each_cell([&](Cell cell) {
    const Vec2 point{cell.x + noise(cell.x, cell.y, 0), cell.y + noise(cell.x, cell.y, 1)};
    if (level.fits(point, radius) && islands.largest_beside(point).cells == 0)
      cut_off.push_back({point});
  });
  std::ranges::stable_sort(cut_off, {}, &Islands::Island::cells);
  size_t budget = kMostFinePoints;
  for (const Islands::Island& island : cut_off) {
    const std::optional<Vec2> passage = way_out(level, radius, islands, island, budget);
    if (!passage) continue;
    audit.missed += std::max<size_t>(island.cells, 1);
    audit.missed_passage = *passage;
  }
  return audit;
}

}  // namespace hordewire
