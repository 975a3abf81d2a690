#include "sim/nav/reachability.h"

#include <queue>

#include "sim/nav/breaches.h"
#include "sim/nav/portals.h"

namespace hordewire {
namespace {

/// The goal's own surroundings are searched first, in case it is the one that is shut in.
constexpr int64_t kGoalBudgetCells = 4000;

}  // namespace

Reachability::Reachability(const Level& level, NavGrid& grid, const Question& question)
    : level_(level), grid_(grid), question_(question) {
  question_.breaks_obstacles &= level.has_breakables();
  for (Spot& goal : question_.goals) {
    const Footing ground =
        level.put_down(level.locate(Spot{grid.region().clamp(goal), goal.z}), kSourceRadiusM);
    goal = ground;
    join(ground);
  }
}

void Reachability::join(const Footing& goal) {
  goal_ = goal;
  // As in a flood, the goal may stand where the body cannot.
  std::vector<Cell> roots;
  const auto has_edges = [&](Cell cell) { return node(cell).edges != 0; };
  for (int32_t rings = 1; rings <= furthest_root(grid_.radius()); ++rings) {
    roots = entries(goal, rings, Level::kRayRadiusM);
    if (std::ranges::any_of(roots, has_edges)) break;
  }
  const int64_t allowed = work_ < question_.budget_cells / 2 ? kGoalBudgetCells : 0;
  const Label found = search(roots, work_ + allowed, true);
  // Links may go one way, so more ground may lead to this goal than to one that it has met.
  goals_are_shut_in_ &= found == Label::kCutOff || (found == Label::kJoined && !level_.has_links());
  for (const Cell cell : visited_) label(cell) = Label::kJoined;
}

NavGrid::Node Reachability::node(Cell cell) {
  if (!grid_.spans(page_of(cell))) return {};
  return grid_.page(page_of(cell), level_, work_).nodes[index_of(cell)];
}

std::vector<Cell> Reachability::entries(const Footing& point, int32_t rings, double radius) {
  const Level& level = level_.on_floor(point.floor);
  std::vector<Cell> found;
  for (int32_t y = -rings; y <= rings; ++y) {
    for (int32_t x = -rings; x <= rings; ++x) {
      const Cell cell = level.own_cell_at(point) + Cell{x, y};
      const NavGrid::Node at = node(cell);
      if (at.exists && level.passable(point, NavGrid::position(cell, at), radius))
        found.push_back(cell);
    }
  }
  return found;
}

std::vector<Cell> Reachability::cells_beyond(Cell cell, std::set<uint32_t>& broken) {
  constexpr double kRimGapM = 0.3;
  constexpr double kRimSpacingM = 0.6;
  const double near = grid_.radius() + kBreachGapM;
  const double offset = grid_.radius() + kRimGapM;
  const Level& level = level_.at(cell);
  std::vector<uint32_t> falling;
  std::vector<Cell> cells;
  const auto first = level.exposed_breakable(NavGrid::position(cell, node(cell)), near);
  if (first && broken.insert(first->obstacle).second) falling.push_back(first->obstacle);
  const auto still_stands = [&](const Level::SurfacePoint& found) {
    return !broken.contains(found.obstacle);
  };
  for (size_t i = 0; i < falling.size(); ++i) {
    for (const Vec2 point : level_.obstacle(falling[i]).shape.rim(offset, kRimSpacingM)) {
      work_ += 10;
      const NavGrid::Node at = node(level.own_cell_at(point));
      if (at.exists && level.exposed_breakable(NavGrid::position(cell_at(point), at), near))
        cells.push_back(level.own_cell_at(point));
      if (const auto behind =
              level.nearest_breakable(point, offset + Level::kRayRadiusM, still_stands))
        falling.push_back(*broken.insert(behind->obstacle).first);
    }
  }
  return cells;
}

std::vector<Cell> Reachability::cells_through_portal(Cell cell, bool is_from_goal) {
  const Level& level = level_.at(cell);
  const auto node_at = [&](Cell other) {
    const NavGrid::Node found = node(other);
    return found.exists ? std::optional(NavGrid::position(other, found)) : std::nullopt;
  };
  const Vec2 point = NavGrid::position(cell, node(cell));
  std::vector<Cell> cells;
  for_each_twin(level, point, node_at, [&](Cell twin) { cells.push_back(twin); });
  const auto cross_by = [&](const LinkLane& lane) {
    work_ += 10;
    if (!lane.link->profiles[question_.profile] ||
        !is_beside(level, point, is_from_goal ? lane.to : lane.from))
      return;
    visited_on_foot_ = std::min(visited_on_foot_, visited_.size());
    if (const auto far =
            cell_beside(level, is_from_goal ? lane.from : lane.to, grid_.radius(), node_at))
      cells.push_back(*far);
  };
  const Rect near = Rect::around(point, link_reach_m(grid_.radius()));
  is_from_goal ? level.links().for_each_landing_in(near, cross_by)
               : level.links().for_each_mouth_in(near, cross_by);
  return cells;
}

Reachability::Label Reachability::search(const std::vector<Cell>& starts, int64_t until_work,
                                         bool is_from_goal) {
  using Visit = std::pair<double, Cell>;
  std::priority_queue<Visit, std::vector<Visit>, std::greater<>> waiting;
  std::set<uint32_t> broken;
  visited_.clear();
  visited_on_foot_ = SIZE_MAX;
  const auto meets_joined = [&](Cell cell) {
    Label& known = label(cell);
    if (known != Label::kUnknown) return known == Label::kJoined;
    known = Label::kVisiting;
    visited_.push_back(cell);
    waiting.emplace(length_sq(centre_of(cell) - goal_), cell);
    return false;
  };
  // All of a page that has no wall is joined, so only its rim need be searched from.
  const auto takes_in_page = [&](Cell at) {
    const auto is_open = [](NavGrid::Node node) { return node.edges == UINT8_MAX; };
    if (!grid_.spans(at) || !std::ranges::all_of(grid_.page(at, level_, work_).nodes, is_open) ||
        grid_.find(at)->portals.any())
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
    if (question_.breaks_obstacles && node(cell).edges != UINT8_MAX &&
        std::ranges::any_of(cells_beyond(cell, broken), meets_joined))
      return Label::kJoined;
    const NavGrid::Node here = node(cell);
    if (here.exists && grid_.find(page_of(cell))->portals[index_of(cell)] &&
        std::ranges::any_of(cells_through_portal(cell, is_from_goal), meets_joined))
      return Label::kJoined;
    for (uint32_t edges = here.edges; edges != 0; edges &= edges - 1) {
      const Cell next = cell + kSteps[std::countr_zero(edges)];
      if (!labels_.find(page_of(next))) takes_in_page(page_of(next));
      if (meets_joined(next)) return Label::kJoined;
    }
  }
  return Label::kCutOff;
}

bool Reachability::has_route_from(Footing point) {
  if (work_ >= question_.budget_cells) return true;
  point = {{grid_.region().clamp(point), point.z}, point.floor};
  std::vector<Cell> starts = entries(point, 0, kWholeBodyShare * grid_.radius());
  if (starts.empty() || node(starts.front()).edges == 0)
    starts = entries(point, 1, kWholeBodyShare * grid_.radius());
  if (starts.empty()) starts = entries(point, 1, kSqueezedBodyShare * grid_.radius());
  if (goals_are_shut_in_)
    return std::ranges::any_of(starts, [&](Cell cell) { return label(cell) == Label::kJoined; });
  goal_ = std::ranges::min(question_.goals, {}, [&](Vec2 goal) { return length_sq(goal - point); });
  work_ += std::ssize(question_.goals) / 16;
  const bool cut_off = search(starts, question_.budget_cells, false) == Label::kCutOff;
  for (size_t i = 0; i < visited_.size(); ++i)
    label(visited_[i]) = cut_off                ? Label::kCutOff
                         : i < visited_on_foot_ ? Label::kJoined
                                                : Label::kUnknown;
  return !cut_off;
}

}  // namespace hordewire
