#include "sim/import/common/blocks.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <tuple>

#include "base/limits.h"
#include "sim/import/common/imported_level.h"

namespace hordewire {
namespace {

/// Adding a tile takes one step, so half of these are left for merging.
constexpr size_t kMostMergeSteps = 2 * kMaxTiles;

/// Where a rectangle starts or stops covering a line that moves along y.
struct BlockSide {
  double y = 0;
  bool stops = false;
  double left = 0;
  double right = 0;
  auto operator<=>(const BlockSide&) const = default;
};

/// How many rectangles cover each stretch of a line.
class Coverage {
 public:
  /// Appends the stretches that `side` is the first to cover or the last to leave. Returns the
  /// work.
  size_t apply(const BlockSide& side, std::vector<BlockSide>& changed) {
    const auto first = split(side.left);
    const auto last = split(side.right);
    size_t steps = 0;
    for (auto stretch = first; stretch != last; ++steps) {
      auto& [left, depth] = *stretch++;
      depth = side.stops ? depth - 1 : depth + 1;
      if (depth == (side.stops ? 0 : 1))
        changed.push_back({side.y, side.stops, left, stretch->first});
    }
    join(first);
    join(last);
    return steps;
  }

 private:
  using Depths = std::map<double, uint32_t>;
  Depths::iterator split(double x) {
    const auto after = depth_from_.upper_bound(x);
    return depth_from_.try_emplace(after, x, std::prev(after)->second);
  }
  void join(Depths::iterator at) {
    if (std::prev(at)->second == at->second) depth_from_.erase(at);
  }

  Depths depth_from_{{-Rect::kInfinity, 0}};
};

/// Makes one border of each unbroken row of stretches.
void add_level_borders(std::vector<BlockSide>& stretches, std::vector<Border>& borders) {
  std::sort(stretches.begin(), stretches.end());
  for (size_t i = 0; i < stretches.size();) {
    BlockSide row = stretches[i++];
    for (;
         i < stretches.size() && stretches[i].stops == row.stops && stretches[i].left == row.right;
         ++i) {
      row.right = stretches[i].right;
    }
    if (row.stops) std::swap(row.left, row.right);
    borders.push_back({{row.left, row.y}, {row.right, row.y}});
  }
  stretches.clear();
}

/// Up each column, the ends of the level borders pair off as the ends of the upright ones.
void add_upright_borders(std::vector<Border>& borders) {
  std::vector<std::tuple<double, double, bool>> corners;
  for (const auto& [from, to] : borders) {
    corners.emplace_back(from.x, from.y, false);
    corners.emplace_back(to.x, to.y, true);
  }
  std::ranges::sort(corners);
  for (size_t i = 0; i < corners.size(); i += 2) {
    const auto [x, y, arrives] = corners[i];
    const Vec2 other{x, std::get<1>(corners[i + 1])};
    borders.push_back(arrives ? Border{{x, y}, other} : Border{other, {x, y}});
  }
}

}  // namespace

void Blocks::add(const Rect& block) {
  ++steps_;
  if (!runs_.empty() && block.min == Vec2{runs_.back().max.x, runs_.back().min.y} &&
      block.max.y == runs_.back().max.y) {
    runs_.back().max.x = block.max.x;
  } else if (++runs_added_ <= kMaxTileRuns && block.size().x > 0 && block.size().y > 0) {
    runs_.push_back(block);
  }
}

void Blocks::add_ring_round(Vec2 size) {
  const Rect outer = Rect{{}, size}.grown(1);
  add({outer.min, {outer.max.x, 0}});
  add({outer.min, {0, outer.max.y}});
  add({{size.x, outer.min.y}, outer.max});
  add({{outer.min.x, size.y}, outer.max});
}

bool Blocks::overflowed() const { return runs_added_ > kMaxTileRuns || steps_ > kMostMergeSteps; }

/// Returns the borders along x. It stops early once it is past a limit.
std::vector<Border> Blocks::level_borders() {
  std::vector<BlockSide> sides;
  sides.reserve(2 * runs_.size());
  for (const auto& [min, max] : std::exchange(runs_, {})) {
    sides.push_back({min.y, false, min.x, max.x});
    sides.push_back({max.y, true, min.x, max.x});
  }
  // Starts come before stops, so nothing changes where one rectangle takes over from another.
  std::sort(sides.begin(), sides.end());
  Coverage coverage;
  std::vector<BlockSide> changed;
  std::vector<Border> borders;
  for (size_t i = 0; i < sides.size() && !overflowed(); ++i) {
    steps_ += coverage.apply(sides[i], changed);
    if (i + 1 < sides.size() && sides[i + 1].y == sides[i].y) continue;
    add_level_borders(changed, borders);
    if (2 * borders.size() > kMaxObstacleEdges) break;
  }
  return borders;
}

Result<std::vector<Outline>> Blocks::take_outlines() {
  std::vector<Border> borders = overflowed() ? std::vector<Border>() : level_borders();
  if (overflowed()) {
    return Fault{FaultCode::kLimit, "",
                 fmt::format("its walls are too intricate to merge: the limit is {} rows of tiles, "
                             "with little overlap",
                             kMaxTileRuns)};
  }
  if (2 * borders.size() > kMaxObstacleEdges) return too_intricate();
  add_upright_borders(borders);
  std::vector<Outline> solids = trace_outlines(borders).solids;
  if (solids.size() > kMaxObstacles) return too_intricate();
  return solids;
}

}  // namespace hordewire
