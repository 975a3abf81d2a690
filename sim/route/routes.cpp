#include "sim/route/routes.h"

#include <algorithm>

namespace hordewire {
namespace {

constexpr double kRegionMarginM = 120;
/// In KiB, which is what a page's marks take.
constexpr size_t kMaxFieldMemory = 250'000;
/// Any more are merged into the last.
constexpr size_t kMostChangesKept = 32;
constexpr double kChangeMarginM = 4;
/// However cluttered a level is, its routes wait no longer than this takes to make up.
constexpr int64_t kMostOwedCells = 60 * Routes::kBudgetCells;
constexpr size_t kMaxFields = 4 * kMaxTargets;
/// About two seconds. What is left is built when a flood needs it.
constexpr int64_t kPrepareBudgetCells = 100'000'000;

std::vector<Source> sources_of(RouteKey key, const Targets& targets) {
  std::vector<Source> sources;
  if (key.target == RouteKey::kNearest) {
    for (const uint16_t index : targets.active()) sources.push_back({targets[index].anchor, index});
  } else if (key.target == RouteKey::kPlace) {
    sources.push_back({key.place()});
  } else if (targets[key.target].active) {
    sources.push_back({targets[key.target].anchor, key.target});
  }
  return sources;
}

}  // namespace

Rect Routes::region(const Level& level, double radius) {
  const Rect world = Rect::around({}, kMaxCoordinateM);
  const Rect wanted = level.bounds().grown(kRegionMarginM + 2 * radius);
  return {world.clamp(wanted.min), world.clamp(wanted.max)};
}

NavGrid& Routes::grid_for(uint16_t size, const Level& level) {
  const double radius = RouteKey{size}.radius();
  return grids_.try_emplace(size, radius, region(level, radius)).first->second;
}

bool Routes::mend_pointers() {
  for (auto& [key, route] : routes_) {
    if (!grids_.contains(key.size)) return false;
    route.grid = &grids_.at(key.size);
  }
  return std::ranges::all_of(std::array{&quick_, &long_}, [&](Lane* lane) {
    if (!lane->key) return true;
    const auto route = routes_.find(*lane->key);
    return route != routes_.end() && lane->flood.attach(*route->second.grid, route->second.field);
  });
}

void Routes::prepare(const Level& level, std::span<const uint16_t> sizes) {
  int64_t work = 0;
  for (const uint16_t size : sizes) {
    for (const Cell page : level.walls().pages()) {
      if (work >= kPrepareBudgetCells || !level.blocks_anything()) return;
      NavGrid& grid = grid_for(size, level);
      grid.page(page, level, work);
      work += grid.take_clutter_work();
    }
  }
}

void Routes::level_changed(const Level& level, std::span<const Rect> changes) {
  if (changes.empty()) return;
  if (!level.blocks_anything()) {
    quick_.key = long_.key = std::nullopt;
    routes_.clear();
    grids_.clear();
  }
  for (auto& [size, grid] : grids_) grid.invalidate(changes, region(level, grid.radius()));
  for (const Rect& change : changes) {
    if (recent_changes_.size() < kMostChangesKept) recent_changes_.emplace_back();
    recent_changes_.back().area.add(change.grown(kChangeMarginM));
    recent_changes_.back().at = now_;
  }
}

void Routes::free_unused_grids(const Profiles& profiles) {
  std::erase_if(grids_, [&](const auto& item) {
    for (size_t i = 0; i < profiles.size(); ++i) {
      if (RouteKey::size_of(profiles[i].body.radius) == item.first) return false;
    }
    return !grid_in_use(item.first);
  });
}

void Routes::demand(const Level& level, std::span<const RouteDemand> demands) {
  Route* route = nullptr;
  RouteKey key;
  for (const RouteDemand& demand : demands) {
    if (!route || demand.key != key) {
      if ((demand.passive || routes_.size() >= kMaxFields) && !routes_.contains(demand.key))
        continue;
      key = demand.key;
      route = &routes_[key];
      route->grid = &grid_for(key.size, level);
    }
    route->want(demand.cell, demand.uncovered, demand.passive);
    if (demand.jammed) route->measure();
  }
}

Reachability Routes::reachability(const Level& level, double radius, Vec2 goal) {
  // The walls may have changed since the last step, which is when the grids are told.
  NavGrid& grid = grid_for(RouteKey::size_of(radius), level);
  if (!level.changes().empty()) grid.invalidate(level.changes(), region(level, grid.radius()));
  return {level, grid, goal};
}

std::vector<uint16_t> Routes::sizes_in_use() const {
  std::vector<uint16_t> sizes;
  for (const auto& [size, grid] : grids_) {
    if (grid_in_use(size)) sizes.push_back(size);
  }
  return sizes;
}

void Routes::advance(const Level& level, const Targets& targets, int64_t spent) {
  work_ = 0;
  age();
  for (auto& [size, grid] : grids_) owed_ += grid.take_clutter_work();
  if (owed_ >= kBudgetCells) {
    owed_ = std::min(owed_, kMostOwedCells) - kBudgetCells;
    return;
  }
  queue_floods(targets);
  // However long the review took, the floods go on.
  work_ = std::min(work_, kBudgetCells / 4) + spent;
  const int64_t half = (kBudgetCells + spent) / 2;
  run(quick_, half, level, targets);
  // A lone field that leaves nobody out is renewed at half pace, which about matches the agents'.
  const bool leisurely =
      long_.key && long_.queue.empty() && !routes_.at(*long_.key).leaves_somebody_out();
  run(long_, leisurely ? half : kBudgetCells, level, targets);
  run(quick_, kBudgetCells, level, targets);
}

void Routes::age() {
  if (++now_ % kPlanPeriod != 0) return;
  std::erase_if(recent_changes_,
                [&](const Change& change) { return change.at + kFullPlanPeriod < now_; });
  for (auto& [key, route] : routes_) route.start_period();
  size_t memory = 0;
  std::erase_if(routes_, [&](const auto& item) {
    const auto& [key, route] = item;
    memory += route.field.pages.entries().size() * (route.measures() ? 3 : 1);
    return key != quick_.key && key != long_.key &&
           (!route.is_wanted() || memory > kMaxFieldMemory);
  });
}

std::optional<size_t> Routes::due_in(const Lane& lane, const Route& route, size_t sources) const {
  const size_t quick = Route::quick_tiers(std::max<size_t>(sources, 1));
  return &lane == &quick_ ? route.due(0, quick) : route.due(quick, Route::kWidest + 1);
}

// Fields that leave an agent without a way come first, then those flooded longest ago.
void Routes::queue_floods(const Targets& targets) {
  quick_.queue.clear();
  long_.queue.clear();
  for (auto& [key, route] : routes_) {
    const std::vector<Source> sources = sources_of(key, targets);
    work_ += route.review(sources);
    for (Lane* lane : {&quick_, &long_}) {
      const std::optional<size_t> tier = due_in(*lane, route, sources.size());
      if (!tier || key == lane->key) continue;
      lane->queue.push_back({!route.leaves_somebody_out(), route.flooded_at(*tier), key});
    }
  }
  for (Lane* lane : {&quick_, &long_}) std::ranges::sort(lane->queue, std::greater());
}

void Routes::run(Lane& lane, int64_t budget, const Level& level, const Targets& targets) {
  while (work_ < budget && (lane.key || !lane.queue.empty())) {
    if (!lane.key) {
      start_flood(lane, lane.queue.back().key, targets);
      lane.queue.pop_back();
    } else if (lane.flood.advance(level, work_, budget)) {
      end_flood(lane);
    }
  }
}

void Routes::start_flood(Lane& lane, RouteKey key, const Targets& targets) {
  Route& route = routes_.at(key);
  std::vector<Source> sources = sources_of(key, targets);
  const std::optional<size_t> tier = due_in(lane, route, sources.size());
  if (!tier) return;
  const double reach = Route::kTierReachM[*tier];
  // Inside a long flood that has passed, a quick one is safe from being overwritten.
  const bool nested = long_.key == key;
  if (nested && long_.flood.reach_m() < 2 * reach) return;
  interrupt_quick_flood(key);
  route.flood_begun(*tier, sources, now_);
  lane.flood.start({.grid = route.grid,
                    .field = &route.field,
                    .sources = std::move(sources),
                    .shared = key.target == RouteKey::kNearest,
                    .measures = route.measures(),
                    .wanted = nested ? std::nullopt : std::optional(route.wanted()),
                    .reach_m = reach});
  lane.key = key;
  lane.tier = *tier;
}

void Routes::end_flood(Lane& lane) {
  const RouteKey key = *std::exchange(lane.key, std::nullopt);
  Route& route = routes_.at(key);
  interrupt_quick_flood(key);
  const Flood::Outcome outcome = lane.flood.finish();
  route.flood_ended(lane.tier, lane.flood.measures());
  if (outcome == Flood::Outcome::kComplete && key.target != RouteKey::kPlace)
    work_ += route.find_brinks(lane.tier);
  switch (outcome) {
    case Flood::Outcome::kComplete: return route.flood_completed(lane.tier);
    case Flood::Outcome::kJoined: return;
    case Flood::Outcome::kCutOff: return route.owe(lane.tier + 1);
  }
}

void Routes::interrupt_quick_flood(RouteKey key) {
  if (quick_.key != key) return;
  routes_.at(key).owe(quick_.tier);
  quick_.key.reset();
}

}  // namespace hordewire
