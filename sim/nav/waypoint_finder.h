#pragma once

#include <optional>

#include "sim/nav/flow_field.h"

namespace hordewire {

/// Within this distance of its waypoint, an agent picks the next.
inline constexpr double kWaypointReachedM = 0.5;

/// Reads a flow field for one agent. Straight casts take the grid out of its path, which is known
/// as string pulling.
class WaypointFinder {
 public:
  /// No wall is within `clearance_m` of `position`, which spares the shortest casts.
  WaypointFinder(const Level& level, const NavGrid& grid, const FlowField& field, Vec2 position,
                 double radius, double clearance_m = 0)
      : level_(level),
        grid_(grid),
        field_(field),
        position_(position),
        radius_(radius),
        free_m_(clearance_m - radius) {}

  /// The cell of a node that the agent can walk to, a reached one if there is any.
  std::optional<Cell> entry() const;
  /// Returns where to head from `entry`, which must be reached. There is nowhere at the route's
  /// end.
  std::optional<Vec2> waypoint(Cell entry) const;
  /// Takes the agent's own cell for its entry, and looks nearer first, which spares a third of the
  /// casts. Where it finds nothing in view, the two above still may.
  std::optional<Vec2> quick_waypoint() const;

 private:
  std::optional<Vec2> furthest_in_view(Cell entry, size_t first_try) const;
  std::optional<Vec2> node_within(Cell cell, double share) const;
  std::optional<Cell> nearest_node(double share) const;
  std::optional<Vec2> past_seam(Cell entry) const;
  bool is_no_dearer(Vec2 point, std::span<const Cell> route) const;

  const Level& level_;
  const NavGrid& grid_;
  const FlowField& field_;
  Vec2 position_;
  double radius_;
  /// How far the body can go in any direction.
  double free_m_;
};

}  // namespace hordewire
