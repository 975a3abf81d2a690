#include "sim/nav/nav_grid.h"

#include <vector>

#include "sim/nav/node_placer.h"
#include "sim/nav/portals.h"

namespace hordewire {
namespace {

// What building a cell takes, against flooding one.
constexpr int64_t kOpenCellWork = 3;
constexpr int64_t kWalledCellWork = 30;
constexpr int64_t kEmptyAreaWork = 200;
constexpr int64_t kClutteredCornerWork = 150;

/// The centres of a page's cells.
Rect area_of(Cell page) {
  const Vec2 corner = corner_of(page);
  return Rect{corner, corner + Vec2{kPageM, kPageM}}.grown(-0.5);
}

std::pair<Cell, Cell> pages_under(const Rect& area) {
  return {page_of(cell_at(area.min)), page_of(cell_at(area.max))};
}

/// A rectangle of cells being rebuilt, with a margin of one for the far ends of their edges.
class Patch {
 public:
  struct Item {
    NavGrid::Node node;
    bool in_the_open = false;
  };

  Patch(Cell first, Cell last)
      : origin_(first + Cell{-1, -1}),
        width_(last.x - first.x + 3),
        items_(static_cast<size_t>(width_) * (last.y - first.y + 3)) {}
  Item& operator[](Cell cell) { return items_[(cell.y - origin_.y) * width_ + cell.x - origin_.x]; }

 private:
  Cell origin_;
  int32_t width_;
  std::vector<Item> items_;
};

void for_each_cell(Cell first, Cell last, auto visit) {
  for (int32_t y = first.y; y <= last.y; ++y) {
    for (int32_t x = first.x; x <= last.x; ++x) visit(Cell{x, y});
  }
}

}  // namespace

const NavGrid::Page& NavGrid::page(Cell at, const Level& level, int64_t& work) {
  Page* page = pages_.find(at);
  if (!page) {
    page = &pages_.obtain(at);
    page->stale = area_of(at);
  }
  if (page->stale.empty()) return *page;
  const Rect area = std::exchange(page->stale, {});
  floors_ = level.floor_count();
  work += rebuild(*page, area, level.at(first_cell_of(at)));
  find_portals(*page, area, level.at(first_cell_of(at)));
  return *page;
}

bool NavGrid::spans(Cell page) const {
  page = page_on_floor(page, 0);
  const auto [first, last] = pages_under(region_);
  return first.x <= page.x && page.x <= last.x && first.y <= page.y && page.y <= last.y;
}

bool NavGrid::changed_since(const Rect& area, uint64_t version) const {
  const auto [first, last] = pages_under(area);
  bool changed = false;
  for_each_cell(first, last, [&](Cell at) {
    for (size_t floor = 0; floor < floors_; ++floor)
      changed |= changed_since(page_on_floor(at, floor), version);
  });
  return changed;
}

void NavGrid::invalidate(std::span<const Rect> changes, const Rect& region) {
  ++version_;
  if (pages_under(std::exchange(region_, region)) != pages_under(region)) outgrown_at_ = version_;
  for (const Rect& changed : changes) invalidate(changed);
}

void NavGrid::invalidate(const Rect& changed) {
  const Rect affected = changed.grown(NodePlacer::reach_m(radius_) + 1);
  const auto mark = [&](Cell at, Page& page) {
    const Rect area = area_of(at);
    const Rect common{area.clamp(affected.min), area.clamp(affected.max)};
    if (!affected.contains(common.min)) return;
    page.stale.add(common);
    page.changed_at = version_;
  };
  const auto [first, last] = pages_under(affected);
  if (static_cast<size_t>(last.x - first.x + 1) * (last.y - first.y + 1) > page_count()) {
    for (const auto& entry : pages_.entries()) mark(entry.at, *entry.page);
    return;
  }
  for_each_cell(first, last, [&](Cell at) {
    for (size_t floor = 0; floor < floors_; ++floor) {
      if (Page* page = pages_.find(page_on_floor(at, floor))) mark(at, *page);
    }
  });
}

void NavGrid::find_portals(Page& page, const Rect& area, const Level& level) const {
  if (page.portals.none() && level.floor_count() == 1 && !level.has_links()) return;
  for_each_cell(cell_at(area.min), cell_at(area.max), [&](Cell cell) {
    const Node node = page.nodes[index_of(cell)];
    page.portals[index_of(cell)] = node.exists && other_floors_at(level, position(cell, node)) != 0;
  });
  const double reach = link_reach_m(radius_);
  const auto mark_round = [&](Vec2 end) {
    const Rect near = Rect::around(end, reach);
    for_each_cell(cell_at(area.clamp(near.min)), cell_at(area.clamp(near.max)),
                  [&](Cell cell) { page.portals.set(index_of(cell)); });
  };
  level.links().for_each_mouth_in(area.grown(reach + 1),
                                  [&](const LinkLane& lane) { mark_round(lane.from); });
  level.links().for_each_landing_in(area.grown(reach + 1),
                                    [&](const LinkLane& lane) { mark_round(lane.to); });
}

int64_t NavGrid::rebuild(Page& page, const Rect& area, const Level& level) {
  const Cell first = cell_at(area.min);
  const Cell last = cell_at(area.max);
  const Vec2 middle = (area.min + area.max) * 0.5;
  const double sway = length(area.size()) / 2 + NodePlacer::reach_m(radius_) + 2;
  if (!level.has_wall_within(middle, sway)) {
    const Node node = level.solid_at(middle) ? Node{} : Node{1, UINT8_MAX, 128, 128};
    for_each_cell(first, last, [&](Cell cell) { page.nodes[index_of(cell)] = node; });
    return kEmptyAreaWork;
  }
  const NodePlacer placer(level, radius_, area.grown(2));
  clutter_work_ += kClutteredCornerWork * placer.cluttered_corners();
  Patch patch(first, last);
  int64_t work = 0;
  for_each_cell(first + Cell{-1, -1}, last + Cell{1, 1}, [&](Cell cell) {
    const auto [node, in_the_open] = placer.place(cell);
    work += in_the_open ? kOpenCellWork : kWalledCellWork;
    if (!node) return;
    const auto fraction = [](double part) {
      return static_cast<uint8_t>(std::min(part * 256 + 0.5, 255.0));
    };
    patch[cell] = {{1, 0, fraction(node->x - cell.x), fraction(node->y - cell.y)}, in_the_open};
  });
  const auto inside = [&](Cell cell) {
    return first.x <= cell.x && cell.x <= last.x && first.y <= cell.y && cell.y <= last.y;
  };
  // Each edge is tested from the same end whichever page asks, so that both pages agree.
  for_each_cell(first + Cell{-1, -1}, last + Cell{1, 1}, [&](Cell cell) {
    Patch::Item& here = patch[cell];
    for (size_t step = 0; step < 4 && here.node.exists; ++step) {
      const Cell next = cell + kSteps[step];
      if (!inside(cell) && !inside(next)) continue;
      Patch::Item& there = patch[next];
      if (!there.node.exists) continue;
      if ((here.in_the_open && there.in_the_open) ||
          level.passable(position(cell, here.node), position(next, there.node),
                         radius_ - 2 * NodePlacer::kSlackM)) {
        here.node.edges |= 1U << step;
        there.node.edges |= 1U << (step ^ 4);
      }
    }
  });
  for_each_cell(first, last, [&](Cell cell) { page.nodes[index_of(cell)] = patch[cell].node; });
  return work;
}

}  // namespace hordewire
