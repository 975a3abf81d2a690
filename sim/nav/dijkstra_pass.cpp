#include "sim/nav/dijkstra_pass.h"

#include <algorithm>
#include <bit>

#include "base/prefetch.h"

namespace hordewire {
namespace {

/// Flooded beyond the last wanted cell, for the agents that are jostled backwards.
constexpr uint32_t kMarginCost = 8 * FlowField::kPerMeter;
/// A 2,048 m level with its surroundings. It bounds a flood's memory.
constexpr size_t kMaxPages = size_t{73} * 73;
constexpr size_t kPrefetchAhead = 8;
constexpr int64_t kPageWork = 30;
constexpr int64_t kTouchWork = 4;
constexpr int64_t kPortalWork = 2;
constexpr int64_t kLinkWork = 20;
constexpr int kIndexBits = 2 * kCellBits;

}  // namespace

void DijkstraPass::start(Job job) {
  job_ = std::move(job);
  pages_.erase_if([](Cell, const Page&) { return true; });
  for (auto& bucket : buckets_) bucket.clear();
  job_.field->has_costs = job_.terrain != 0;
  bucket_mask_ = (job_.terrain != 0 ? kBuckets : kBucketsInTheOpen) - 1;
  seeded_ = 0;
  waiting_ = 0;
  set_cost(0);
  last_cost_.reset();
  breaches_ = Breaches(job_.grid->radius(), job_.metres_per_health, job_.spared);
  links_ = LinkQueue(job_.link_user, job_.speed);
}

bool DijkstraPass::attach(NavGrid& grid, FlowField& field) {
  job_.grid = &grid;
  job_.field = &field;
  return std::ranges::all_of(pages_.entries(), [&](const auto& entry) {
    Page& page = *entry.page;
    page.nav = grid.find(entry.at);
    page.out = field.pages.find(entry.at);
    if (!page.nav || !page.out) return false;
    page.targets = page.out->targets.data();
    page.distances = page.out->distances.data();
    page.costs = page.out->costs.empty() ? nullptr : page.out->costs.data();
    return page.out->costs.size() % kCellsPerPage == 0;
  });
}

double DijkstraPass::reach_m() const { return 1.0 * cost_ / FlowField::kPerMeter; }

DijkstraPass::Page* DijkstraPass::enter(Cell at, const Level& level, int64_t& work) {
  if (Page* known = pages_.find(at)) return known;
  if (!job_.grid->spans(at)) return nullptr;
  if (pages_.entries().size() >= kMaxPages + job_.sources.size()) return nullptr;
  Page& page = pages_.obtain(at);
  page.at = at;
  page.number = static_cast<uint32_t>(pages_.entries().size() - 1);
  page.nav = &job_.grid->page(at, level, work);
  page.has_portals = page.nav->portals.any();
  page.out = &job_.field->pages.obtain(at);
  if (job_.shared) page.out->targets.resize(kCellsPerPage);
  if (job_.measures) page.out->distances.resize(kCellsPerPage, FlowField::kFar);
  page.targets = page.out->targets.data();
  page.distances = page.out->distances.data();
  if (job_.terrain != 0)
    work += level.at(first_cell_of(at)).price_page(at, job_.terrain, page.out->costs);
  page.costs = page.out->costs.empty() ? nullptr : page.out->costs.data();
  page.state.fill(kUnseen);
  work += kPageWork;
  return &page;
}

// A source may stand where the body cannot, so the roots are the nearest nodes that it can see.
void DijkstraPass::seed(const Source& source, const Level& any_floor, int64_t& work) {
  const Footing origin = any_floor.put_down(
      any_floor.locate(Spot{job_.grid->region().clamp(source.position), source.position.z}),
      kSourceRadiusM);
  const Level& level = any_floor.on_floor(origin.floor);
  const int32_t furthest = furthest_root(job_.grid->radius());
  const size_t waiting_before = waiting_;
  bool joined = false;
  for (int32_t ring = 0; ring <= furthest && !(joined && ring > 1); ++ring) {
    for (int32_t y = -ring; y <= ring; ++y) {
      for (int32_t x = -ring; x <= ring; x += std::abs(y) == ring ? 1 : 2 * ring) {
        const Cell cell = level.own_cell_at(origin) + Cell{x, y};
        Page* page = enter(page_of(cell), level, work);
        const NavGrid::Node node = page ? page->nav->nodes[index_of(cell)] : NavGrid::Node{};
        const Vec2 position = NavGrid::position(cell, node);
        if (!node.exists || !level.passable(position, origin, Level::kRayRadiusM)) continue;
        const auto cost = static_cast<uint32_t>(length(position - origin) * FlowField::kPerMeter);
        offer(*page, index_of(cell), std::min(cost, FlowField::kPerDiagonal),
              {0, source.target, FlowField::kRoot});
        joined |= node.edges != 0;
      }
    }
  }
  work += 10 * static_cast<int64_t>(1 + waiting_ - waiting_before);
}

void DijkstraPass::set_cost(uint32_t cost) {
  cost_ = cost;
  for (uint32_t bucket = 0; bucket <= bucket_mask_; ++bucket)
    excess_[bucket] = (bucket - cost) & bucket_mask_;
  excess_[kUnseen] = UINT8_MAX;
}

inline void DijkstraPass::enqueue(Page& page, size_t index, uint32_t more, Visit visit) {
  const uint32_t bucket = (cost_ + more) & bucket_mask_;
  visit.place = page.number << kIndexBits | static_cast<uint32_t>(index);
  buckets_[bucket].push_back(visit);
  page.state[index] = bucket;
  ++waiting_;
}

inline void DijkstraPass::offer(Page& page, size_t index, uint32_t more, Visit visit) {
  if (more < excess_[page.state[index]]) enqueue(page, index, more, visit);
}

// A frontier is spread over the whole level, so each of its cells is a miss in the cache.
inline void DijkstraPass::prefetch(Visit visit) const {
  const Page& page = *pages_.entries()[visit.place >> kIndexBits].page;
  const size_t index = visit.place % kCellsPerPage;
  prefetch_lines<1>(&page.state[(index - kPageM) % kCellsPerPage]);
  prefetch_lines<1>(&page.state[(index + kPageM) % kCellsPerPage]);
  prefetch_lines<1>(&page.nav->nodes[index]);
  prefetch_lines<1>(&page.out->marks[index]);
  if (job_.shared) prefetch_lines<1>(&page.targets[index]);
  if (job_.measures) prefetch_lines<1>(&page.distances[index]);
}

inline void DijkstraPass::settle(Visit visit, const Level& level, int64_t& work) {
  Page& page = *pages_.entries()[visit.place >> kIndexBits].page;
  const size_t index = visit.place % kCellsPerPage;
  if (page.state[index] == kSettled) return;  // A cheaper way was found after this one.
  page.state[index] = kSettled;
  ++work;
  page.out->marks[index] = visit.mark;
  if (job_.shared) page.targets[index] = visit.target;
  if (job_.measures) page.distances[index] = std::min<uint32_t>(cost_, FlowField::kFar);
  uint32_t edges = page.nav->nodes[index].edges;
  const Cell local = cell_of_index(index);
  if (visit.mark == FlowField::kRoot) job_.field->roots.push_back(first_cell_of(page.at) + local);

  if (breaches_.is_on() && edges != UINT8_MAX) {
    const Vec2 point = NavGrid::position(first_cell_of(page.at) + local, page.nav->nodes[index]);
    breaches_.touch(level.at(first_cell_of(page.at)), {cost_, visit.target, false, point});
    work += kTouchWork;
  }
  if (page.has_portals && page.nav->portals[index]) [[unlikely]]
    pass_portal(first_cell_of(page.at) + local, visit, level, work);
  const uint32_t price = page.costs ? page.costs[index] : Zone::kOpenCost;
  if (price == Zone::kOpenCost && page_of(local + Cell{1, 1}) == page_of(local + Cell{-1, -1})) {
    // Which neighbours gain cannot be predicted, so they are found without a branch.
    uint32_t gains = 0;
#pragma GCC unroll 8
    for (size_t step = 0; step < kSteps.size(); ++step) {
      gains |=
          (FlowField::length_of(step) < excess_[page.state[index + kIndexSteps[step]]] ? 1U : 0U)
          << step;
    }
    for (gains &= edges; gains != 0; gains &= gains - 1) {
      const size_t step = std::countr_zero(gains);
      enqueue(page, index + kIndexSteps[step], FlowField::length_of(step),
              {0, visit.target, FlowField::mark_back(step)});
    }
    return;
  }
  for (; edges != 0; edges &= edges - 1) {
    const size_t step = std::countr_zero(edges);
    const Cell next = local + kSteps[step];
    Page* to = page_of(next) == Cell{} ? &page : enter(page.at + page_of(next), level, work);
    if (to)
      offer(*to, index_of(next),
            (FlowField::length_of(step) * price + Zone::kOpenCost / 2) / Zone::kOpenCost,
            {0, visit.target, FlowField::mark_back(step)});
  }
}

std::optional<Vec2> DijkstraPass::node_at(Cell cell, const Level& level, int64_t& work) {
  const Page* page = enter(page_of(cell), level, work);
  if (!page || !page->nav->nodes[index_of(cell)].exists) return {};
  return NavGrid::position(cell, page->nav->nodes[index_of(cell)]);
}

// A twin costs the same, and takes the same step if its own floor goes on that way.
void DijkstraPass::pass_portal(Cell cell, Visit visit, const Level& level, int64_t& work) {
  const auto node_of = [&](Cell other) { return node_at(other, level, work); };
  const std::optional<Vec2> point = node_of(cell);
  if (!point) return;
  work += kPortalWork;
  links_.touch(level.at(cell), job_.grid->radius(), cell, *point, cost_, visit.target);
  if (visit.mark == FlowField::kSeam) return;
  for_each_twin(level.at(cell), *point, node_of, [&](Cell twin) {
    Page& page = *pages_.find(page_of(twin));
    if (excess_[page.state[index_of(twin)]] == 0) return;
    const unsigned step = visit.mark - 1U;
    const bool ends =
        step < kSteps.size() &&
        ((page.nav->nodes[index_of(twin)].edges >> step & 1) == 0 || !covered(twin + kSteps[step]));
    enqueue(page, index_of(twin), 0,
            {0, visit.target, ends ? uint8_t{FlowField::kSeam} : visit.mark});
    if (visit.mark == FlowField::kLink) job_.field->crossings[twin] = job_.field->crossings[cell];
  });
}

void DijkstraPass::open_link(const Level& level, int64_t& work) {
  auto [cost, target, crossing] = links_.pop();
  const LinkLane* lane = level.links().find(crossing.lane);
  const auto node_of = [&](Cell other) { return node_at(other, level, work); };
  const std::optional<Cell> cell =
      lane ? cell_beside(level, lane->from, job_.grid->radius(), node_of) : std::nullopt;
  work += kLinkWork;
  if (!cell) return;
  Page& page = *pages_.find(page_of(*cell));
  const uint32_t more =
      std::min(static_cast<uint32_t>(length(node_of(*cell).value_or(lane->from) - lane->from) *
                                     FlowField::kPerMeter),
               FlowField::kPerDiagonal);
  crossing.length += more;
  const bool wins = more < excess_[page.state[index_of(*cell)]];
  FlowField::Crossing& known = job_.field->crossings[*cell];
  if (wins || known.lane == crossing.lane || !level.links().find(known.lane)) known = crossing;
  if (wins)
    enqueue(page, index_of(*cell), more, {0, static_cast<uint16_t>(target), FlowField::kLink});
}

uint32_t DijkstraPass::next_cost() const {
  if (waiting_ > 0 || !has_frontier()) return cost_ + 1;
  return std::max(cost_ + 1, std::min(breaches_.empty() ? UINT32_MAX : breaches_.next_cost(),
                                      links_.empty() ? UINT32_MAX : links_.next_cost()));
}

void DijkstraPass::open_breach(const Level& level, int64_t& work) {
  const std::optional<Breaches::Opening> opening = breaches_.pop(level, work);
  if (!opening) return;
  const Cell cell = cell_at(opening->point, opening->floor);
  Page* page = enter(page_of(cell), level, work);
  if (!page || page->state[index_of(cell)] == kSettled) return;
  const NavGrid::Node node = page->nav->nodes[index_of(cell)];
  if (node.exists && level.at(cell).exposed_breakable(NavGrid::position(cell, node),
                                                      job_.grid->radius() + kBreachGapM))
    offer(*page, index_of(cell), 0, {0, opening->target, FlowField::kBreach});
}

bool DijkstraPass::covered(Cell cell) const {
  const Page* page = pages_.find(page_of(cell));
  return page &&
         (page->state[index_of(cell)] == kSettled || !page->nav->nodes[index_of(cell)].exists);
}

bool DijkstraPass::advance(const Level& level, int64_t& work, int64_t budget) {
  for (; seeded_ < job_.sources.size(); ++seeded_) {
    if (work >= budget) return false;
    seed(job_.sources[seeded_], level, work);
  }
  while (has_frontier() && !has_gone_far_enough() && reach_m() < job_.reach_m) {
    while (!breaches_.empty() && breaches_.next_cost() <= cost_) {
      if (work >= budget) return false;
      open_breach(level, work);
    }
    while (!links_.empty() && links_.next_cost() <= cost_) {
      if (work >= budget) return false;
      open_link(level, work);
    }
    std::vector<Visit>& bucket = buckets_[cost_ & bucket_mask_];
    work += bucket_mask_ / 32;
    while (!bucket.empty()) {
      if (work >= budget) return false;
      if (bucket.size() > kPrefetchAhead) prefetch(bucket.end()[-1 - ptrdiff_t{kPrefetchAhead}]);
      const Visit visit = bucket.back();
      bucket.pop_back();
      --waiting_;
      settle(visit, level, work);
    }
    set_cost(next_cost());
    if (!job_.wanted || last_cost_) continue;
    while (!job_.wanted->empty() && covered(job_.wanted->back())) job_.wanted->pop_back();
    if (job_.wanted->empty()) last_cost_ = cost_ + kMarginCost;
  }
  return true;
}

bool DijkstraPass::is_complete() const {
  return job_.wanted && (!has_frontier() || has_gone_far_enough());
}

// It would lead to where a source used to be.
void DijkstraPass::forget_the_rest() {
  job_.field->exhausted = !has_frontier();
  job_.field->pages.erase_if([&](Cell at, const auto&) { return !pages_.find(at); });
  std::erase_if(job_.field->crossings, [&](const auto& item) { return !covered(item.first); });
  for (const auto& entry : pages_.entries()) {
    Page& page = *entry.page;
    for (size_t i = 0; i < kCellsPerPage; ++i) {
      page.out->marks[i] =
          page.state[i] == kSettled ? page.out->marks[i] : uint8_t{FlowField::kUnreached};
    }
  }
}

DijkstraPass::Outcome DijkstraPass::finish() {
  if (is_complete()) forget_the_rest();
  std::vector<Cell>& roots = job_.field->roots;
  std::erase_if(roots, [&](Cell cell) { return job_.field->mark(cell) != FlowField::kRoot; });
  std::ranges::sort(roots);
  roots.erase(std::unique(roots.begin(), roots.end()), roots.end());
  if (is_complete()) return Outcome::kComplete;
  const auto is_new = [&](Cell root) { return covered(root); };
  return std::ranges::all_of(roots, is_new) ? Outcome::kJoined : Outcome::kCutOff;
}

}  // namespace hordewire
