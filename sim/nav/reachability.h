#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "sim/nav/nav_grid.h"

namespace hordewire {

/// Answers at once, and for many points, whether a body has a route to one goal. Each search heads
/// straight for the goal and ends at the first ground that is known to join it, so it costs about
/// its distance, or the area of the pocket that it starts in.
class Reachability {
 public:
  /// All searches together visit so many cells. After that, unknown ground counts as reachable.
  static constexpr int64_t kBudgetCells = 4'000'000;

  Reachability(const Level& level, NavGrid& grid, Vec2 goal);
  bool has_route_from(Vec2 point);

 private:
  enum class Label : uint8_t { kUnknown, kVisiting, kJoined, kCutOff };
  using Labels = std::array<Label, kCellsPerPage>;

  NavGrid::Node node(Cell cell);
  Label& label(Cell cell) { return labels_.obtain(page_of(cell))[index_of(cell)]; }
  /// The cells within `rings` of `point` whose nodes a disc of `radius` can go straight to.
  std::vector<Cell> entries(Vec2 point, int32_t rings, double radius);
  /// Visits cells, those nearest to the goal first, and leaves them in `visited_`. Returns
  /// `kJoined` if it meets such ground, `kCutOff` if it runs out, and else `kUnknown`.
  Label search(const std::vector<Cell>& starts, int64_t until_work);

  const Level& level_;
  NavGrid& grid_;
  Vec2 goal_;
  PageMap<Labels> labels_;
  std::vector<Cell> visited_;
  /// All the ground that joins the goal is labelled.
  bool goal_is_shut_in_ = false;
  int64_t work_ = 0;
};

}  // namespace hordewire
