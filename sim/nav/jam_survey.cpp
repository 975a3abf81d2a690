#include "sim/nav/jam_survey.h"

#include <algorithm>

namespace hordewire {
namespace {

/// What reading each cell of a page once takes, against flooding one.
constexpr int64_t kPagePassWork = 150;

}  // namespace

bool CrowdFields::drains_near(Cell cell) const {
  constexpr int32_t kNearCells = 20;
  if (lanes.pages.empty()) return false;
  for (auto at = std::ranges::lower_bound(draining, cell + Cell{-kNearCells, 0});
       at != draining.end() && at->x <= cell.x + kNearCells; ++at) {
    if (std::abs(at->y - cell.y) <= kNearCells) return true;
  }
  return false;
}

void JamSurvey::start(Job job) {
  phase_ = Phase::kCopy;
  next_page_ = 0;
  grid_.reset(std::move(job.pages), std::move(job.blockers));
  pass_.start(WeightedGrid::Layer::kLanes);
  lanes_.start(job.nearest_lane_end_m, std::move(job.doorways));
}

void JamSurvey::seed_detours(size_t page) {
  if (page == 0) pass_.start(WeightedGrid::Layer::kDetours);
  for (size_t i = 0; i < kCellsPerPage; ++i) {
    const WeightedGrid::Place place = WeightedGrid::place_of(page, i);
    const WeightedGrid::Ground& ground = grid_.ground(place);
    grid_.set_open(place, ground.distance != FlowField::kFar);
    if (ground.has(WeightedGrid::Ground::kExit))
      pass_.add_seed(place, WeightedFlowField::total_of(ground.distance), FlowField::kFar);
  }
}

bool JamSurvey::advance(const Level& level, const TieredFlowField& flow, const CellCosts& costs,
                        int64_t& work, int64_t budget) {
  const auto for_each_page = [&](auto visit) {
    for (; next_page_ < grid_.pages().size() && work < budget; work += kPagePassWork)
      visit(next_page_++);
    return next_page_ == grid_.pages().size();
  };
  const auto run_phase = [&] {
    switch (phase_) {
      case Phase::kCopy:
        return for_each_page([&](size_t) { work += grid_.copy_next_page(level, flow, costs); });
      case Phase::kSeedLanes:
        return for_each_page([&](size_t page) { lanes_.seed(grid_, page, pass_); });
      case Phase::kLoadLanes: return for_each_page([&](size_t page) { lanes_.load(grid_, page); });
      case Phase::kOpenLanes:
        return for_each_page(
            [&](size_t page) { work += lanes_.open(grid_, page, level, *flow.grid); });
      case Phase::kSeedDetours: return for_each_page([&](size_t page) { seed_detours(page); });
      case Phase::kFloodLanes:
      case Phase::kFloodDetours: return pass_.advance(grid_, work, budget);
      case Phase::kDone: break;
    }
    return false;
  };
  for (; run_phase(); next_page_ = 0) phase_ = Phase(static_cast<uint8_t>(phase_) + 1);
  return phase_ == Phase::kDone;
}

void JamSurvey::finish(CrowdFields& fields) {
  const std::vector<Cell>& pages = grid_.pages();
  fields.detours.pages.erase_if(
      [&](Cell at, const auto&) { return !std::ranges::binary_search(pages, at); });
  fields.lanes = {};
  fields.doorways = lanes_.doorways();
  fields.draining.clear();
  for (const auto& [cell, age] : fields.doorways) {
    if (age == 0) fields.draining.push_back(cell);
  }
  fields.held_back = lanes_.held_back();
  for (size_t page = 0; page < pages.size(); ++page) {
    fields.detours.pages.obtain(pages[page]) =
        grid_.field_page(WeightedGrid::Layer::kDetours, page);
    for (size_t i = 0; i < kCellsPerPage && !fields.doorways.empty(); ++i) {
      const WeightedGrid::Place place = WeightedGrid::place_of(page, i);
      if (!grid_.ground(place).has(WeightedGrid::Ground::kInLane)) continue;
      fields.lanes.pages.obtain(pages[page]).nodes[i] =
          grid_.node(WeightedGrid::Layer::kLanes, place);
    }
  }
}

}  // namespace hordewire
