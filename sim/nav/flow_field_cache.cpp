#include "sim/nav/flow_field_cache.h"

#include <algorithm>

#include "sim/nav/recent_keys.h"

namespace hordewire {
namespace {

constexpr double kRegionMarginM = 120;
/// The limit is in KiB, which is what one page's marks take.
constexpr size_t kMaxFieldMemory = 250'000;
/// Any further changes are merged into the last.
constexpr size_t kMostChangesKept = 32;
constexpr double kChangeMarginM = 4;
/// However cluttered a level is, its routes wait no longer than this takes to make up.
constexpr int64_t kMostOwedCells = 60 * FlowFieldCache::kBudgetCells;
constexpr size_t kMaxFields = 4 * kMaxTargets;
/// This much work takes about two seconds. What is left is built when a pass needs it.
constexpr int64_t kPrepareBudgetCells = 100'000'000;

/// More would take longer to seed than the flood between them takes.
constexpr size_t kMostEnemySources = 1024;

/// A lone field that leaves nobody out is renewed about as often as its followers plan in full. A
/// small one costs little, and goes faster.
int64_t leisurely_pace(const FlowField& field) {
  constexpr size_t kLeastCells = FlowFieldCache::kBudgetCells / 8;
  return static_cast<int64_t>(std::max(
      kLeastCells, field.pages.entries().size() * kCellsPerPage / FlowFieldCache::kFullPlanPeriod));
}

/// A ring of sources is fine enough to find any corridor, unless it is very wide.
int points_round(FlowFieldKey key) {
  constexpr double kSpacingM = 1.5;
  constexpr double kMostSources = 512;
  return static_cast<int>(std::min(kTau * key.away_m / kSpacingM, kMostSources));
}

std::vector<Source> sources_round(FlowFieldKey key, const Level& level) {
  const int count = points_round(key);
  std::vector<Source> sources;
  for (int i = 0; i < count; ++i) {
    const Vec2 point = key.place() + direction_at(1.0 * i / count) * key.away_m;
    level.for_each_ground(point, [&](const Footing& ground) {
      if (level.on_floor(ground.floor).fits(point, key.radius() / 2)) sources.push_back({ground});
    });
  }
  return sources;
}

std::vector<Source> sources_of(FlowFieldKey key, const TieredFlowField& flow, const Step& step) {
  if (key.is_to_a_place()) return {{key.place()}};
  // A ring is dear to lay out, and need not follow the walls exactly.
  if (key.target == FlowFieldKey::kAway)
    return flow.last_sources().empty() ? sources_round(key, step.level.view(key.view()))
                                       : flow.last_sources();
  std::vector<Source> sources;
  const auto add_target = [&](uint16_t index) {
    const std::span<const Spot> rim = step.fronts.rim_of(index);
    for (const Spot point : rim) sources.push_back({point, index});
    if (rim.empty()) sources.push_back({step.targets[index].anchor, index});
  };
  if (key.is_to_the_nearest()) {
    for (const uint16_t index : step.targets.active()) {
      if (key.side == 0 || step.profiles[key.side - 1].is_hostile_to(step.targets[index].team))
        add_target(index);
    }
  } else if (key.target != FlowFieldKey::kEnemies && step.targets[key.target].active) {
    add_target(key.target);
  }
  if (key.target != FlowFieldKey::kEnemies && key.target != FlowFieldKey::kAnyEnemy) return sources;
  const std::vector<Spot> posts =
      step.fronts.enemy_posts(step.profiles[key.side - 1], kMostEnemySources);
  // A flyer over a lake would hold an army on the shore, so it counts only if there is nobody else.
  for (const Spot post : posts) {
    if (step.level.view_count() == 0 ||
        !step.level.view(key.view()).on_floor(step.level.locate(post).floor).solid_at(post))
      sources.push_back({post});
  }
  if (sources.empty())
    std::ranges::transform(posts, std::back_inserter(sources),
                           [](Spot post) { return Source{post}; });
  return sources;
}

/// The bases of the side's own friends, which it does not break.
std::vector<Tag> spared_by(FlowFieldKey key, const Step& step) {
  std::vector<Tag> spared;
  for (const uint16_t index : step.targets.active()) {
    const Target& base = step.targets[index];
    if (key.toll != 0 && key.side != 0 && base.outline &&
        !step.profiles[key.side - 1].is_hostile_to(base.team))
      spared.emplace_back(base.obstacle);
  }
  return spared;
}

}  // namespace

Rect FlowFieldCache::region(const Level& level, double radius) {
  const Rect world = Rect::around({}, kMaxCoordinateM);
  const Rect wanted = level.bounds().grown(kRegionMarginM + 2 * radius);
  return {world.clamp(wanted.min), world.clamp(wanted.max)};
}

NavGrid& FlowFieldCache::grid_for(uint16_t size, const Level& level) {
  const double radius = FlowFieldKey{size}.radius();
  return grids_.try_emplace(size, radius, region(level, radius)).first->second;
}

bool FlowFieldCache::mend_pointers() {
  for (auto& [key, flow] : flow_fields_) {
    if (!grids_.contains(key.size)) return false;
    flow.grid = &grids_.at(key.size);
  }
  return std::ranges::all_of(std::array{&quick_, &long_}, [&](PassRunner* runner) {
    if (!runner->key) return true;
    const auto flow = flow_fields_.find(*runner->key);
    return flow != flow_fields_.end() &&
           runner->pass.attach(*flow->second.grid, flow->second.field);
  });
}

void FlowFieldCache::prepare(const Level& level, std::span<const uint16_t> sizes) {
  int64_t work = 0;
  for (const uint16_t size : sizes) {
    for (size_t floor = 0; floor < level.floor_count(); ++floor) {
      for (const Cell page : level.on_floor(floor).walls().pages()) {
        if (work >= kPrepareBudgetCells || !level.blocks_anything()) return;
        NavGrid& grid = grid_for(size, level);
        grid.page(page_on_floor(page, floor), level.view(FlowFieldKey{size}.view()), work);
        work += grid.take_clutter_work();
      }
    }
  }
}

void FlowFieldCache::level_changed(const Level& level, std::span<const Rect> changes) {
  if (changes.empty()) return;
  if (!level.blocks_anything()) {
    quick_.key = long_.key = std::nullopt;
    flow_fields_.clear();
    grids_.clear();
  }
  for (auto& [size, grid] : grids_) grid.invalidate(changes, region(level, grid.radius()));
  for (const Rect& change : changes) {
    if (recent_changes_.size() < kMostChangesKept) recent_changes_.emplace_back();
    recent_changes_.back().area.add(change.grown(kChangeMarginM));
    recent_changes_.back().at = now_;
  }
}

void FlowFieldCache::free_unused_grids(const Profiles& profiles) {
  std::erase_if(grids_, [&](const auto& item) {
    for (size_t i = 0; i < profiles.size(); ++i) {
      if (FlowFieldKey::size_of(profiles[i]) == item.first) return false;
    }
    return !grid_in_use(item.first);
  });
}

void FlowFieldCache::demand(const Level& level, std::span<const FlowFieldDemand> demands) {
  RecentKeys<TieredFlowField*> recent;
  for (const FlowFieldDemand& demand : demands) {
    TieredFlowField*& flow = recent[demand.key];
    if (!flow) {
      if ((demand.passive || flow_fields_.size() >= kMaxFields) &&
          !flow_fields_.contains(demand.key))
        continue;
      flow = &flow_fields_[demand.key];
      flow->grid = &grid_for(demand.key.size, level);
    }
    flow->want(demand.cell, demand.uncovered, demand.passive, demand.vigil);
    if (demand.jammed) flow->measure();
  }
}

Reachability FlowFieldCache::reachability(const Level& level, uint16_t size,
                                          const Reachability::Question& question) {
  // The walls may have changed since the last step, which is when the grids are told.
  NavGrid& grid = grid_for(size, level);
  if (!level.changes().empty()) grid.invalidate(level.changes(), region(level, grid.radius()));
  return {level.view(FlowFieldKey{size}.view()), grid, question};
}

std::vector<uint16_t> FlowFieldCache::sizes_in_use() const {
  std::vector<uint16_t> sizes;
  for (const auto& [size, grid] : grids_) {
    if (grid_in_use(size)) sizes.push_back(size);
  }
  return sizes;
}

void FlowFieldCache::advance(const Step& step, int64_t spent) {
  work_ = 0;
  age();
  for (auto& [size, grid] : grids_) owed_ += grid.take_clutter_work();
  if (owed_ >= kBudgetCells) {
    owed_ = std::min(owed_, kMostOwedCells) - kBudgetCells;
    return;
  }
  queue_passes(step);
  // However long the review took, the floods go on.
  work_ = std::min(work_, kBudgetCells / 4) + spent;
  const int64_t half = (kBudgetCells + spent) / 2;
  run(quick_, half, step);
  const TieredFlowField* lone =
      long_.key && long_.queue.empty() ? &flow_fields_.at(*long_.key) : nullptr;
  const bool leisurely = lone && !lone->leaves_somebody_out();
  run(long_, leisurely ? std::min(half, work_ + leisurely_pace(lone->field)) : kBudgetCells, step);
  run(quick_, kBudgetCells, step);
}

void FlowFieldCache::age() {
  if (++now_ % kPlanPeriod != 0) return;
  std::erase_if(recent_changes_,
                [&](const Change& change) { return change.at + kFullPlanPeriod < now_; });
  for (auto& [key, flow] : flow_fields_) flow.start_period(now_ / kPlanPeriod);
  size_t memory = 0;
  std::erase_if(flow_fields_, [&](const auto& item) {
    const auto& [key, flow] = item;
    memory += flow.field.pages.entries().size() * (flow.measures() ? 3 : 1);
    return key != quick_.key && key != long_.key && (!flow.is_wanted() || memory > kMaxFieldMemory);
  });
}

std::optional<size_t> FlowFieldCache::due_in(const PassRunner& runner, const TieredFlowField& flow,
                                             size_t sources) const {
  const size_t quick = TieredFlowField::quick_tiers(std::max<size_t>(sources, 1));
  return &runner == &quick_ ? flow.due(0, quick) : flow.due(quick, TieredFlowField::kWidest + 1);
}

size_t FlowFieldCache::review(FlowFieldKey key, TieredFlowField& flow, const Step& step) {
  const bool is_a_ring = key.target == FlowFieldKey::kAway;
  // A ring is not laid out while it waits for its first pass, since only its size matters here.
  if (key.is_to_a_place() || (is_a_ring && (flow.passes() == 0 || !flow.last_sources().empty()))) {
    work_ += flow.review(std::nullopt);
    if (!is_a_ring) return 1;
    return flow.last_sources().empty() ? points_round(key) : flow.last_sources().size();
  }
  const std::vector<Source> sources = sources_of(key, flow, step);
  work_ += flow.review(sources);
  return sources.size();
}

// Fields that leave an agent without a way come first, then those flooded longest ago.
void FlowFieldCache::queue_passes(const Step& step) {
  quick_.queue.clear();
  long_.queue.clear();
  for (auto& [key, flow] : flow_fields_) {
    const size_t sources = review(key, flow, step);
    for (PassRunner* runner : {&quick_, &long_}) {
      const std::optional<size_t> tier = due_in(*runner, flow, sources);
      if (!tier || key == runner->key) continue;
      runner->queue.push_back({!flow.leaves_somebody_out(), flow.renewed_at(*tier), key});
    }
  }
  for (PassRunner* runner : {&quick_, &long_}) std::ranges::sort(runner->queue, std::greater());
}

void FlowFieldCache::run(PassRunner& runner, int64_t budget, const Step& step) {
  while (work_ < budget && (runner.key || !runner.queue.empty())) {
    if (!runner.key) {
      start_pass(runner, runner.queue.back().key, step);
      runner.queue.pop_back();
    } else if (runner.pass.advance(step.level.view(runner.key->view()), work_, budget)) {
      end_pass(runner, step.level);
    }
  }
}

void FlowFieldCache::start_pass(PassRunner& runner, FlowFieldKey key, const Step& step) {
  TieredFlowField& flow = flow_fields_.at(key);
  std::vector<Source> sources = sources_of(key, flow, step);
  const std::optional<size_t> tier = due_in(runner, flow, sources.size());
  if (!tier) return;
  const double reach = TieredFlowField::kTierReachM[*tier];
  // Inside a long flood that has passed, a quick one is safe from being overwritten.
  const bool nested = long_.key == key;
  if (nested && long_.pass.reach_m() < 2 * reach) return;
  interrupt_quick_pass(key);
  flow.pass_begun(*tier, sources, now_);
  runner.pass.start({.grid = flow.grid,
                     .field = &flow.field,
                     .sources = std::move(sources),
                     .shared = key.is_to_the_nearest(),
                     .measures = flow.measures(),
                     .wanted = nested ? std::nullopt : std::optional(flow.wanted()),
                     .reach_m = reach,
                     .metres_per_health = key.metres_per_health(),
                     .spared = spared_by(key, step),
                     .terrain = key.terrain,
                     .link_user = key.link_user,
                     .speed = key.pace == 0 ? 0 : key.speed()});
  runner.key = key;
  runner.tier = *tier;
}

void FlowFieldCache::end_pass(PassRunner& runner, const Level& level) {
  const FlowFieldKey key = *std::exchange(runner.key, std::nullopt);
  TieredFlowField& flow = flow_fields_.at(key);
  interrupt_quick_pass(key);
  const DijkstraPass::Outcome outcome = runner.pass.finish();
  flow.pass_ended(runner.tier, runner.pass.measures());
  if (outcome == DijkstraPass::Outcome::kComplete && key.target != FlowFieldKey::kPlace &&
      key.target != FlowFieldKey::kAway)
    work_ += flow.find_nearest_reachable(runner.tier, level);
  switch (outcome) {
    case DijkstraPass::Outcome::kComplete: return flow.pass_completed(runner.tier);
    case DijkstraPass::Outcome::kJoined: return;
    case DijkstraPass::Outcome::kCutOff: return flow.owe(runner.tier + 1);
  }
}

void FlowFieldCache::interrupt_quick_pass(FlowFieldKey key) {
  if (quick_.key != key) return;
  flow_fields_.at(key).owe(quick_.tier);
  quick_.key.reset();
}

}  // namespace hordewire
