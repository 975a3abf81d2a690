#include "sim/nav/lanes.h"

#include <algorithm>
#include <vector>

namespace hordewire {
namespace {

using Place = WeightedGrid::Place;
constexpr auto kLanes = WeightedGrid::Layer::kLanes;

/// How much further from a source than a lane's end a cell lies, in metres and as a share.
struct Margin {
  double meters;
  double share;
  bool is_met(uint32_t distance, uint32_t end) const {
    return distance >= end * (1 + share) + meters * FlowField::kPerMeter;
  }
};
// A lane opens only for those who are far back, and then runs until the crowd is nearly level.
constexpr Margin kHeldBack{1, 0.05};
constexpr Margin kHeldFarBack{4, 0.3};
/// How many cells must be held back for a lane of one cell, and for a wide one.
constexpr uint8_t kLaneLoad = 6;
constexpr uint8_t kWideLaneLoad = 30;
constexpr uint32_t kSurveysRemembered = 20;

/// A doorway counts as swallowed if it is at most this much further off than the lane's end.
constexpr double kSwallowedWithinM = 6;
constexpr double kSwallowedWithinRadii = 15;
/// A crowd finds its own way through a wider gap.
constexpr double kWidestDoorwayInRadii = 20;
/// A gap under two bodies wide is a slit, and one of four or more is a street.
constexpr double kSlitInRadii = 4;
constexpr double kStreetInRadii = 8;
/// A lane from a street into a slit begins at most this far before the slit.
constexpr ptrdiff_t kSlitMouthCells = 3;
/// A longer lane through the crowd would disturb it more than it gains.
constexpr double kLongestLaneM = 28;
constexpr double kLongestLaneInRadii = 70;
/// A lane may cross the band, if the doorway lies in that, but not the first ring.
constexpr uint32_t kNearestLaneCell = 3 * FlowField::kPerMeter / 2;
constexpr ptrdiff_t kThinnestPlugCells = 3;
constexpr int64_t kDoorwayTestWork = 20;

Place downstream(WeightedGrid& grid, Place place) {
  const unsigned step = grid.node(kLanes, place).mark - 1U;
  return step < kSteps.size() ? grid.neighbor(place, step) : WeightedGrid::kNowhere;
}

/// A wide lane takes the cells on both sides too, and those squarely beside them.
void mark_lane(WeightedGrid& grid, Place place, bool wide) {
  grid.ground(place).set(WeightedGrid::Ground::kInLane);
  if (!wide) return;
  grid.for_each_neighbor(place, [&](Place beside, size_t) {
    grid.ground(beside).set(WeightedGrid::Ground::kInLane);
    grid.for_each_neighbor(beside, [&](Place outer, size_t step) {
      if (step % 2 == 0) grid.ground(outer).set(WeightedGrid::Ground::kInLane);
    });
  });
}

}  // namespace

void LaneFinder::start(double nearest_end_m, Doorways doorways) {
  nearest_end_ = static_cast<uint32_t>(
      std::min<double>(nearest_end_m * FlowField::kPerMeter, FlowField::kFar));
  held_back_ = 0;
  doorways_ = std::move(doorways);
  for (auto& [cell, age] : doorways_) ++age;
  std::erase_if(doorways_, [](const auto& doorway) { return doorway.second > kSurveysRemembered; });
}

// A lane ends on open ground, and not in a gap that a few agents would fill.
void LaneFinder::seed(WeightedGrid& grid, size_t page, WeightedDijkstraPass& pass) const {
  for (size_t i = 0; i < kCellsPerPage; ++i) {
    const Place place = WeightedGrid::place_of(page, i);
    const uint8_t cost = grid.node(kLanes, place).cost;
    if (cost == CellCosts::kOpen || cost == CellCosts::kBlocked) continue;
    if (grid.ground(place).distance < kNearestLaneCell) continue;
    grid.set_open(place, true);
    grid.for_each_neighbor(place, [&](Place next, size_t) {
      const WeightedGrid::Ground& rim = grid.ground(next);
      if (grid.node(kLanes, next).cost != CellCosts::kOpen || grid.is_open(next)) return;
      if (rim.distance < nearest_end_ || rim.distance == FlowField::kFar) return;
      grid.set_open(next, true);
      pass.add_seed(next,
                    WeightedFlowField::total_of(rim.distance) * WeightedDijkstraPass::kLevelWeight,
                    rim.distance);
    });
  }
}

void LaneFinder::load(WeightedGrid& grid, size_t page) {
  for (size_t i = 0; i < kCellsPerPage; ++i) {
    const Place start = WeightedGrid::place_of(page, i);
    const WeightedGrid::Ground& own = grid.ground(start);
    const uint32_t end = grid.node(kLanes, start).best_free;
    if (own.distance <= end || !kHeldBack.is_met(own.distance, end)) continue;
    ++held_back_;
    if (own.occupancy != CellCosts::Occupancy::kStanding) continue;
    const bool far = kHeldFarBack.is_met(own.distance, end);
    // Only a doorway that is on their way to the source can be what holds them back.
    uint32_t nearest = own.distance;
    for (Place place = start; place != WeightedGrid::kNowhere; place = downstream(grid, place)) {
      WeightedGrid::Ground& ground = grid.ground(place);
      if (ground.distance > nearest + FlowField::kPerMeter) break;
      nearest = std::min<uint32_t>(nearest, ground.distance);
      const bool adds = ground.load < kWideLaneLoad;
      const bool adds_far = far && ground.far_load < kLaneLoad;
      if (!adds && !adds_far) break;
      ground.load += adds ? 1 : 0;
      ground.far_load += adds_far ? 1 : 0;
    }
  }
}

bool LaneFinder::had_a_lane(Cell cell) const {
  constexpr int32_t kReach = 2;
  for (int32_t x = -kReach; x <= kReach; ++x) {
    const auto first = doorways_.lower_bound(cell + Cell{x, -kReach});
    if (first != doorways_.end() && first->first <= cell + Cell{x, kReach}) return true;
  }
  return false;
}

int64_t LaneFinder::open(WeightedGrid& grid, size_t page, const Level& level, const NavGrid& nav) {
  const auto longest =
      static_cast<size_t>(std::max(kLongestLaneM, kLongestLaneInRadii * nav.radius()));
  const double swallowed_within =
      FlowField::kPerMeter * std::max(kSwallowedWithinM, kSwallowedWithinRadii * nav.radius());
  const auto is_empty = [&](Place place) {
    return grid.ground(place).occupancy == CellCosts::Occupancy::kEmpty;
  };
  int64_t work = 0;
  const auto is_in_a_gap = [&](Place place, double width_in_radii) {
    work += kDoorwayTestWork;
    const std::optional<Vec2> point = nav.node_at(grid.cell(place));
    return point && level.at(grid.cell(place)).is_doorway(*point, width_in_radii * nav.radius());
  };
  const auto is_in_a_slit = [&](Place place) { return is_in_a_gap(place, kSlitInRadii); };
  std::vector<Place> lane;
  for (size_t i = 0; i < kCellsPerPage; ++i) {
    const Place start = WeightedGrid::place_of(page, i);
    const WeightedGrid::Ground& ground = grid.ground(start);
    if (ground.load < kLaneLoad ||
        ground.distance > grid.node(kLanes, start).best_free + swallowed_within ||
        (ground.far_load < kLaneLoad && !had_a_lane(grid.cell(start)))) {
      continue;
    }
    if (!is_in_a_gap(start, kWidestDoorwayInRadii)) continue;
    lane.clear();
    for (Place at = start; at != WeightedGrid::kNowhere && lane.size() < longest;
         at = downstream(grid, at))
      lane.push_back(at);
    const auto rim = std::ranges::find_if(lane, is_empty);
    if (rim == lane.end() ||
        (rim - lane.begin() < kThinnestPlugCells && !had_a_lane(grid.cell(start))))
      continue;
    // A slit cannot take all who would come down a wide lane, and they would crush those beside it.
    const auto slit =
        is_in_a_gap(start, kStreetInRadii) ? rim : std::find_if(lane.begin(), rim, is_in_a_slit);
    if (slit != rim && slit - lane.begin() > kSlitMouthCells) continue;
    for (const Place place : lane)
      mark_lane(grid, place, slit == rim && ground.load == kWideLaneLoad);
    work += 2 * std::ssize(lane);
    doorways_[grid.cell(start)] = 0;
  }
  return work;
}

}  // namespace hordewire
