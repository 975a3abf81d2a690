#include "sim/nav/weighted_grid.h"

#include "base/assert.h"
#include "sim/nav/portals.h"

namespace hordewire {

void WeightedGrid::reset(std::vector<Cell> pages, std::vector<Blocker> blockers) {
  HORDEWIRE_REQUIRE(std::ranges::is_sorted(pages));
  at_ = std::move(pages);
  blockers_ = std::move(blockers);
  pages_.clear();
  pages_.reserve(at_.size());
  open_.assign(at_.size() * kCellsPerPage / 64, 0);
  bypasses_.clear();
}

uint32_t WeightedGrid::number_of(Cell page) const {
  const auto found = std::ranges::equal_range(at_, page);
  return found.empty() ? kNowhere : static_cast<uint32_t>(found.begin() - at_.begin());
}

int64_t WeightedGrid::copy_next_page(const Level& level, const TieredFlowField& flow,
                                     const CellCosts& costs) {
  const Cell at = at_[pages_.size()];
  Page& page = pages_.emplace_back();
  for (int32_t i = 0; i < 9; ++i) page.around[i] = number_of(at + Cell{i % 3 - 1, i / 3 - 1});
  const int64_t work = copy_cells(level, flow, costs);
  price_blockers(*flow.grid);
  page.layers[size_t(Layer::kLanes)] = page.layers[size_t(Layer::kDetours)];
  if (pages_.size() == at_.size()) {
    std::ranges::sort(bypasses_);
    for (const Bypass& bypass : bypasses_) ground(bypass.to).set(Ground::kEndsBypass);
  }
  return work;
}

int64_t WeightedGrid::copy_cells(const Level& level, const TieredFlowField& flow,
                                 const CellCosts& costs) {
  const size_t number = pages_.size() - 1;
  const NavGrid::Page* nav = flow.grid->find(at_[number]);
  const FlowField::Page* plain = flow.field.pages.find(at_[number]);
  if (!nav || !plain || plain->distances.empty()) return 0;
  const CellCosts::Page* priced = costs.pages.find(at_[number]);
  const Vec2 corner = corner_of(at_[number]);
  const Rect& bounds = level.ground();
  const bool has_portals = nav->portals.any();
  const bool is_all_inside =
      bounds.contains(corner) && bounds.contains(corner + Vec2{kPageM, kPageM});
  int64_t work = 0;
  for (size_t i = 0; i < kCellsPerPage; ++i) {
    const uint8_t mark = plain->marks[i];
    if (mark == FlowField::kUnreached || plain->distances[i] == FlowField::kFar) continue;
    const Place place = place_of(number, i);
    if (!is_all_inside && !bounds.contains(NavGrid::position(cell(place), nav->nodes[i]))) continue;
    ground(place) = {plain->distances[i], nav->nodes[i].edges};
    if (priced) {
      ground(place).occupancy = priced->occupancy[i];
      node(Layer::kDetours, place).cost = priced->costs[i];
    }
    if (!plain->costs.empty()) {
      uint8_t& cost = node(Layer::kDetours, place).cost;
      cost = std::min(cost * plain->costs[i] / CellCosts::kOpen, CellCosts::kBlocked - 1);
    }
    if (has_portals && nav->portals[i] && add_portals(level, flow, place, mark)) continue;
    if (mark >= FlowField::kRoot || neighbor(place, mark - 1) == kNowhere)
      work += follow_exit(flow.field, place);
  }
  return work;
}

bool WeightedGrid::add_bypass(Cell to, Place from, uint32_t length, FlowField::Mark mark) {
  const uint32_t page = number_of(page_of(to));
  if (page != kNowhere) bypasses_.push_back({place_of(page, index_of(to)), from, length, mark});
  return page != kNowhere;
}

bool WeightedGrid::add_portals(const Level& level, const TieredFlowField& flow, Place place,
                               uint8_t mark) {
  const Cell owner = owner_of(level, *flow.grid, cell(place));
  // The twin is a little dearer than a step on the same floor, so that it is only the last resort.
  const bool has_twin = owner != cell(place) && add_bypass(owner, place, 1, FlowField::kSeam);
  const auto found = flow.field.crossings.find(cell(place));
  const bool has_link =
      found != flow.field.crossings.end() && level.links().find(found->second.lane) &&
      add_bypass(found->second.landing, place, found->second.length, FlowField::kLink);
  return mark == FlowField::kSeam ? has_twin : mark == FlowField::kLink && has_link;
}

int64_t WeightedGrid::follow_exit(const FlowField& plain, Place place) {
  constexpr uint32_t kLengthForOneWork = 8 * FlowField::kPerMeter;
  uint32_t length = 0;
  Cell next = cell(place);
  Cell at = page_of(next);
  for (const FlowField::Page* page = plain.pages.find(at); page && length < FlowField::kFar;) {
    const unsigned step = page->marks[index_of(next)] - 1U;
    if (step >= kSteps.size()) break;
    next = next + kSteps[step];
    length += FlowField::length_of(step);
    if (page_of(next) == at) continue;
    page = plain.pages.find(at = page_of(next));
    if (add_bypass(next, place, length, FlowField::kRoot)) return length / kLengthForOneWork;
  }
  ground(place).set(Ground::kExit);
  return length / kLengthForOneWork;
}

void WeightedGrid::price_blockers(const NavGrid& grid) {
  const size_t number = pages_.size() - 1;
  const Cell first = plan_of(first_cell_of(at_[number]));
  const size_t floor = floor_of(first_cell_of(at_[number]));
  const Rect area{{1.0 * first.x, 1.0 * first.y}, {first.x + kPageM - 1.0, first.y + kPageM - 1.0}};
  for (const Blocker& blocker : blockers_) {
    if (blocker.floor != floor || !blocker.bounds().grown(1).overlaps(area)) continue;
    const Cell low = cell_at(area.clamp(blocker.bounds().min));
    const Cell high = cell_at(area.clamp(blocker.bounds().max));
    for (int32_t y = low.y; y <= high.y; ++y) {
      for (int32_t x = low.x; x <= high.x; ++x) {
        const std::optional<Vec2> point = grid.node_at(on_floor({x, y}, floor));
        if (point && blocker.within(*point, 0))
          node(Layer::kDetours, place_of(number, index_of({x, y}))).cost = CellCosts::kBlocked;
      }
    }
  }
}

}  // namespace hordewire
