#include "sim/nav/reachability.h"

#include <queue>

namespace hordewire {
namespace {

/// The goal's own surroundings are searched first, in case it is the one that is shut in.
constexpr int64_t kGoalBudgetCells = 4000;

}  // namespace

Reachability::Reachability(const Level& level, NavGrid& grid, Vec2 goal)
    : level_(level), grid_(grid), goal_(level.put_down(grid.region().clamp(goal), kSourceRadiusM)) {
  // As in a flood, the goal may stand where the body cannot.
  std::vector<Cell> roots;
  const auto has_edges = [&](Cell cell) { return node(cell).edges != 0; };
  for (int32_t rings = 1; rings <= furthest_root(grid.radius()); ++rings) {
    roots = entries(goal_, rings, Level::kRayRadiusM);
    if (std::ranges::any_of(roots, has_edges)) break;
  }
  goal_is_shut_in_ = search(roots, work_ + kGoalBudgetCells) == Label::kCutOff;
  for (const Cell cell : visited_) label(cell) = Label::kJoined;
}

NavGrid::Node Reachability::node(Cell cell) {
  if (!grid_.spans(page_of(cell))) return {};
  return grid_.page(page_of(cell), level_, work_).nodes[index_of(cell)];
}

std::vector<Cell> Reachability::entries(Vec2 point, int32_t rings, double radius) {
  std::vector<Cell> found;
  for (int32_t y = -rings; y <= rings; ++y) {
    for (int32_t x = -rings; x <= rings; ++x) {
      const Cell cell = cell_at(point) + Cell{x, y};
      const NavGrid::Node at = node(cell);
      if (at.exists && level_.passable(point, NavGrid::position(cell, at), radius))
        found.push_back(cell);
    }
  }
  return found;
}

Reachability::Label Reachability::search(const std::vector<Cell>& starts, int64_t until_work) {
  using Visit = std::pair<double, Cell>;
  std::priority_queue<Visit, std::vector<Visit>, std::greater<>> waiting;
  visited_.clear();
  const auto meets_joined = [&](Cell cell) {
    Label& known = label(cell);
    if (known != Label::kUnknown) return known == Label::kJoined;
    known = Label::kVisiting;
    visited_.push_back(cell);
    waiting.emplace(length_sq(Vec2{cell.x + 0.5, cell.y + 0.5} - goal_), cell);
    return false;
  };
  // All of a page that has no wall is joined, so only its rim need be searched from.
  const auto takes_in_page = [&](Cell at) {
    const auto is_open = [](NavGrid::Node node) { return node.edges == UINT8_MAX; };
    if (!grid_.spans(at) || !std::ranges::all_of(grid_.page(at, level_, work_).nodes, is_open))
      return;
    Labels& labels = labels_.obtain(at);
    for (size_t i = 0; i < kCellsPerPage; ++i) {
      const Cell local = cell_of_index(i);
      const bool is_inner = page_of(local + Cell{1, 1}) == page_of(local + Cell{-1, -1});
      if (!is_inner || labels[i] != Label::kUnknown) continue;
      labels[i] = Label::kVisiting;
      visited_.push_back(first_cell_of(at) + local);
    }
  };
  if (std::ranges::any_of(starts, meets_joined)) return Label::kJoined;
  for (; !waiting.empty(); ++work_) {
    if (work_ >= until_work) return Label::kUnknown;
    const Cell cell = waiting.top().second;
    waiting.pop();
    for (uint32_t edges = node(cell).edges; edges != 0; edges &= edges - 1) {
      const Cell next = cell + kSteps[std::countr_zero(edges)];
      if (!labels_.find(page_of(next))) takes_in_page(page_of(next));
      if (meets_joined(next)) return Label::kJoined;
    }
  }
  return Label::kCutOff;
}

bool Reachability::has_route_from(Vec2 point) {
  if (work_ >= kBudgetCells) return true;
  point = grid_.region().clamp(point);
  std::vector<Cell> starts = entries(point, 0, kWholeBodyShare * grid_.radius());
  if (starts.empty() || node(starts.front()).edges == 0)
    starts = entries(point, 1, kWholeBodyShare * grid_.radius());
  if (starts.empty()) starts = entries(point, 1, kSqueezedBodyShare * grid_.radius());
  if (goal_is_shut_in_)
    return std::ranges::any_of(starts, [&](Cell cell) { return label(cell) == Label::kJoined; });
  const bool cut_off = search(starts, kBudgetCells) == Label::kCutOff;
  for (const Cell cell : visited_) label(cell) = cut_off ? Label::kCutOff : Label::kJoined;
  return !cut_off;
}

}  // namespace hordewire
