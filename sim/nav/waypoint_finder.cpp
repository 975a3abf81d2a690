#include "sim/nav/waypoint_finder.h"

#include <algorithm>
#include <array>
#include <utility>

#include "sim/nav/portals.h"

namespace hordewire {
namespace {

/// Looking twice as far shortens no walk by enough to measure.
constexpr size_t kLookAheadCells = 28;

}  // namespace

std::optional<Vec2> WaypointFinder::node_within(Cell cell, double share) const {
  const std::optional<Vec2> node = grid_.node_at(cell);
  if (!node || length_sq(*node - position_) < free_m_ * std::abs(free_m_)) return node;
  return level_.passable(position_, *node, share * radius_) ? node : std::nullopt;
}

std::optional<Cell> WaypointFinder::nearest_node(double share) const {
  const Cell own = level_.own_cell_at(position_);
  const auto cell_of = [&](ptrdiff_t number) {
    return own + Cell{static_cast<int32_t>(number % 3) - 1, static_cast<int32_t>(number / 3) - 1};
  };
  constexpr std::pair kNoNode(true, Rect::kInfinity);
  std::array<std::pair<bool, double>, 9> ranks;
  for (ptrdiff_t i = 0; i < std::ssize(ranks); ++i) {
    const std::optional<Vec2> node = grid_.node_at(cell_of(i));
    ranks[i] = node ? std::pair(field_.mark(cell_of(i)) == FlowField::kUnreached,
                                length_sq(*node - position_))
                    : kNoNode;
  }
  // The best is tried first, since it is usually the only one that needs a cast.
  for (;;) {
    const auto best = std::ranges::min_element(ranks);
    if (std::exchange(*best, kNoNode) == kNoNode) return {};
    if (const Cell cell = cell_of(best - ranks.begin()); node_within(cell, share)) return cell;
  }
}

std::optional<Cell> WaypointFinder::entry() const {
  const Cell own = level_.own_cell_at(position_);
  if (field_.mark(own) != FlowField::kUnreached && node_within(own, kWholeBodyShare)) return own;
  const std::optional<Cell> sure = nearest_node(kWholeBodyShare);
  return sure ? sure : nearest_node(kSqueezedBodyShare);
}

/// Whether the straight line to `point` costs no more than the cells that it cuts out.
bool WaypointFinder::is_no_dearer(Vec2 point, std::span<const Cell> route) const {
  constexpr double kSlackM = 0.5;
  const double distance = length(point - position_);
  const int samples = 1 + static_cast<int>(distance);
  int line = 0;
  for (int i = 0; i < samples; ++i)
    line +=
        field_.cost(level_.own_cell_at(position_ + (point - position_) * ((i + 0.5) / samples)));
  if (line == samples * Zone::kOpenCost) return true;
  double round = 0;
  for (size_t i = 1; i < route.size(); ++i) {
    const Vec2 step{1.0 * route[i].x - route[i - 1].x, 1.0 * route[i].y - route[i - 1].y};
    round += field_.cost(route[i]) * length(step);
  }
  return line * distance / samples <= round + kSlackM * field_.cost(route.front());
}

// A body stands on a seam only if it is too wide for its floor's margin.
std::optional<Vec2> WaypointFinder::past_seam(Cell entry) const {
  if (field_.mark(entry) != FlowField::kSeam) return {};
  for (uint64_t floors = other_floors_at(level_, position_); floors != 0; floors &= floors - 1) {
    std::array<Cell, 2> ahead;
    field_.trace(on_floor(entry, std::countr_zero(floors)), ahead);
    if (ahead[1] != ahead[0]) return grid_.node_at(ahead[1]);
  }
  return {};
}

// The furthest node in plain view, found by halving. Aiming only a few cells ahead, a horde
// marches along the grid's lanes.
std::optional<Vec2> WaypointFinder::furthest_in_view(Cell entry, size_t first_try) const {
  std::array<Cell, kLookAheadCells + 1> ahead;
  // The rest is traced only if the first try is in view, which among walls it seldom is.
  field_.trace(entry, std::span(ahead).first(first_try + 1));
  if (ahead[1] == entry) return {};
  // These are the next two tries if the first is blocked.
  grid_.prefetch(ahead[(first_try + 1) / 2]);
  grid_.prefetch(ahead[(first_try + 3) / 4]);
  std::optional<Vec2> best;
  size_t clear = 1;
  for (size_t blocked = ahead.size(), tried = first_try; blocked - clear > 1 + clear / 3;
       tried = (clear + blocked) / 2) {
    if (clear == first_try && blocked == ahead.size())
      field_.trace(ahead[first_try], std::span(ahead).subspan(first_try));
    // Where the field ends, its last cell is repeated, and so would the cast be.
    if (best && ahead[tried] == ahead[clear]) break;
    if (blocked < ahead.size() && ahead[tried] == ahead[blocked]) {
      blocked = tried;
      continue;
    }
    const std::optional<Vec2> node = grid_.node_at(ahead[tried]);
    const bool in_view =
        node && level_.walkable(position_, *node, radius_) &&
        (!field_.has_costs || is_no_dearer(*node, std::span(ahead).first(tried + 1)));
    (in_view ? clear : blocked) = tried;
    if (in_view) best = node;
  }
  return best;
}

std::optional<Vec2> WaypointFinder::waypoint(Cell entry) const {
  if (const std::optional<Vec2> best = furthest_in_view(entry, kLookAheadCells / 2 + 1))
    return best;
  std::array<Cell, 2> ahead;
  field_.trace(entry, ahead);
  if (ahead[1] == entry) return past_seam(entry);
  const std::optional<Vec2> next = node_within(ahead[1], kSqueezedBodyShare);
  return next ? next : grid_.node_at(entry);
}

std::optional<Vec2> WaypointFinder::quick_waypoint() const {
  return furthest_in_view(level_.own_cell_at(position_), kLookAheadCells / 4 + 1);
}

}  // namespace hordewire
