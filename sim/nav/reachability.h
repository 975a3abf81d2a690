#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <set>
#include <vector>

#include "sim/nav/nav_grid.h"

namespace hordewire {

/// Answers at once, and for many points, whether a body has a route to any of some goals. Each
/// search heads straight for the nearest and ends at the first ground that is known to join it, so
/// it costs about its distance, or the area of the pocket that it starts in.
class Reachability {
 public:
  struct Question {
    std::vector<Spot> goals;
    /// Routes may go through obstacles that can be broken.
    bool breaks_obstacles = false;
    /// Routes may take the links of this profile.
    size_t profile = 0;
    /// All searches together visit so many cells. After that, unknown ground counts as reachable.
    int64_t budget_cells = 4'000'000;
  };

  Reachability(const Level& level, NavGrid& grid, const Question& question);
  int64_t work() const { return work_; }
  bool has_route_from(Footing point);

 private:
  enum class Label : uint8_t { kUnknown, kVisiting, kJoined, kCutOff };
  using Labels = std::array<Label, kCellsPerPage>;

  NavGrid::Node node(Cell cell);
  Label& label(Cell cell) { return labels_.obtain(page_of(cell))[index_of(cell)]; }
  /// The cells within `rings` of `point` whose nodes a disc of `radius` can go straight to.
  std::vector<Cell> entries(const Footing& point, int32_t rings, double radius);
  /// Returns the cells all round the obstacles that a body at `cell` could break, unless they are
  /// in `broken`.
  std::vector<Cell> cells_beyond(Cell cell, std::set<uint32_t>& broken);
  /// Returns a cell's twins, and then the far ends of its links: where they land, or if the search
  /// is from a goal, where they begin.
  std::vector<Cell> cells_through_portal(Cell cell, bool is_from_goal);
  void join(const Footing& goal);
  /// Visits cells, those nearest to the goal first, and leaves them in `visited_`. Returns
  /// `kJoined` if it meets such ground, `kCutOff` if it runs out, and else `kUnknown`.
  Label search(const std::vector<Cell>& starts, int64_t until_work, bool is_from_goal);

  const Level& level_;
  NavGrid& grid_;
  Question question_;
  /// The present search heads for this goal.
  Vec2 goal_;
  PageMap<Labels> labels_;
  std::vector<Cell> visited_;
  /// From so many of those there is a way back to the start, since no link had been taken.
  size_t visited_on_foot_ = 0;
  /// All the ground that joins the goals is labelled.
  bool goals_are_shut_in_ = true;
  int64_t work_ = 0;
};

}  // namespace hordewire
