#pragma once

#include <optional>
#include <span>
#include <vector>

#include "sim/level/level.h"

namespace hordewire {

/// Chooses each cell's node. The choice depends only on the walls within `reach_m` of the cell, so
/// a partial rebuild agrees with a full one.
class NodePlacer {
 public:
  struct Placing {
    std::optional<Vec2> node;
    /// No wall is near enough to block a step from this cell.
    bool in_the_open = false;
  };

  /// Prepares for the cells that `area` covers.
  NodePlacer(const Level& level, double radius, const Rect& area);
  Placing place(Cell cell) const;

  /// How many corners lie in cells that have more of them than are looked at.
  int64_t cluttered_corners() const { return cluttered_corners_; }

  static double reach_m(double radius) { return 3 * radius + 3.5; }
  /// Nodes and edges allow this much less than the radius, so that an exact fit counts.
  static constexpr double kSlackM = 5e-5;

 private:
  /// A gap that the body only just fits, and so must enter along its axis.
  struct Gate {
    Vec2 middle;
    Vec2 axis;
    double gap = 0;
  };

  struct Corner {
    Vec2 point;
    double radius = 0;
  };

  void find_gates_in_cell(std::span<const Corner> corners);
  bool is_buried(const Corner& corner) const;
  std::optional<Gate> gate_between(const Corner& corner, const Wall& wall) const;
  /// A gate that is nearly at the corner may also be at one of the `others` that it stands for.
  void find_gates_at(const Corner& corner, std::span<const Corner> others);
  std::optional<Vec2> clearest_point(Vec2 centre) const;
  std::optional<Vec2> elbow_in(Vec2 centre) const;
  std::optional<Vec2> align_with_gate(Vec2 centre, std::optional<Vec2> node) const;

  const Level& level_;
  double radius_;
  std::vector<Gate> gates_;
  int64_t cluttered_corners_ = 0;
};

}  // namespace hordewire
