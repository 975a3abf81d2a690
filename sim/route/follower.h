#pragma once

#include <optional>

#include "sim/route/route_field.h"

namespace hordewire {

/// Within this distance of its waypoint, an agent picks the next.
inline constexpr double kWaypointReachedM = 0.5;

/// Reads a field for one agent. Straight casts take the grid out of its path.
class Follower {
 public:
  Follower(const Level& level, const NavGrid& grid, const RouteField& field, Vec2 position,
           double radius)
      : level_(level), grid_(grid), field_(field), position_(position), radius_(radius) {}

  /// The cell of a node that the agent can walk to, a reached one if there is any.
  std::optional<Cell> entry() const;
  /// Where to head from `entry`, which must be reached. Nothing at the route's end.
  std::optional<Vec2> waypoint(Cell entry) const;

 private:
  std::optional<Vec2> node_within(Cell cell, double share) const;
  std::optional<Cell> nearest_node(double share) const;

  const Level& level_;
  const NavGrid& grid_;
  const RouteField& field_;
  Vec2 position_;
  double radius_;
};

}  // namespace hordewire
