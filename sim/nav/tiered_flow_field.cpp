#include "sim/nav/tiered_flow_field.h"

#include <algorithm>

namespace hordewire {
namespace {

/// A tier is due once a source has moved this share of its reach.
constexpr double kStaleShare = 1.0 / 8;
constexpr double kCellsInReachSq = 2.8;  // The octagon that a flood fills.
constexpr size_t kMostReachablePoints = 8;
constexpr int32_t kReachableSearchM = 24;
constexpr double kReachableKeptM = 16;
constexpr int32_t kJammedIdlePeriods = 12;
constexpr double kQuickPassCells = 30'000;

bool moved_further(std::span<const Source> now, std::span<const Source> then, double limit) {
  return !std::ranges::equal(now, then, [&](const Source& a, const Source& b) {
    return a.target == b.target && length_sq(a.position - b.position) < limit * limit &&
           std::abs(a.position.z - b.position.z) <
               kLeastHeadroomM + length(a.position - b.position);
  });
}

}  // namespace

size_t TieredFlowField::quick_tiers(size_t sources) {
  return std::ranges::count_if(kTierReachM, [&](double reach) {
    return kCellsInReachSq * reach * reach * static_cast<double>(sources) <= kQuickPassCells;
  });
}

void TieredFlowField::want(Cell cell, bool uncovered, bool passive, Vigil vigil) {
  if (!passive)
    idle_periods_ = std::min(idle_periods_, vigil == Vigil::kAwake ? 0 : 1 - kPeriodsOfASleeper);
  (vigil == Vigil::kAsleep ? asleep_ : awake_).now.push_back(cell);
  if (!uncovered || std::exchange(uncovered_, true)) return;
  for (Tier& tier : tiers_) tier.due = true;
}

void TieredFlowField::measure() {
  if (std::exchange(measures_, true)) return;
  for (Tier& tier : tiers_) tier.due = true;
}

// A jammed crowd may be all in plain view of its target for a moment, and still need the field.
bool TieredFlowField::is_wanted() const {
  return idle_periods_ < (measures_ ? kJammedIdlePeriods : 2);
}

void TieredFlowField::start_period(uint64_t number) {
  ++idle_periods_;
  awake_.start_round();
  if (number % kPeriodsOfASleeper == 0) asleep_.start_round();
}

std::vector<Cell> TieredFlowField::wanted() const {
  std::vector<Cell> all;
  for (const std::vector<Cell>* cells :
       {&asleep_.before, &asleep_.now, &awake_.before, &awake_.now})
    all.insert(all.end(), cells->begin(), cells->end());
  return all;
}

// A wall that moves may change any route that passes it, so what lies beyond the quick tiers is
// renewed whole.
bool TieredFlowField::walls_changed(size_t tier, int64_t& work) const {
  const Tier& last = tiers_[tier];
  if (tier == kWidest) {
    work += static_cast<int64_t>(field.pages.entries().size());
    return grid->outgrown_since(last.grid_version) ||
           std::ranges::any_of(field.pages.entries(), [&](const auto& entry) {
             return grid->changed_since(entry.at, last.grid_version);
           });
  }
  return tier < quick_tiers(last.sources.size()) &&
         std::ranges::any_of(
             last.sources,
             [&](const Source& source) {
               ++work;
               return grid->changed_since(Rect::around(source.position, kTierReachM[tier]),
                                          last.grid_version);
             });
}

int64_t TieredFlowField::review(std::optional<std::span<const Source>> sources) {
  int64_t work = 0;
  for (size_t i = 0; i < tiers_.size(); ++i) {
    Tier& tier = tiers_[i];
    if (tier.due) continue;
    const double limit = kStaleShare * std::min(kTierReachM[i], 4 * kTierReachM[kWidest - 1]);
    tier.due = (sources && moved_further(*sources, tier.sources, limit)) ||
               (tier.grid_version != grid->version() && walls_changed(i, work));
    tier.grid_version = grid->version();
  }
  return work;
}

std::optional<size_t> TieredFlowField::due(size_t first, size_t end) const {
  while (end-- > first) {
    if (tiers_[end].due) return end;
  }
  return {};
}

void TieredFlowField::pass_begun(size_t tier, std::span<const Source> sources, uint64_t now) {
  for (Tier& covered : std::span(tiers_).first(tier + 1)) {
    covered = {{sources.begin(), sources.end()}, grid->version(), now, false};
  }
}

void TieredFlowField::pass_ended(size_t tier, bool measured) {
  ++passes_;
  has_distances_ |= measured;
  walls_version_ = tiers_[tier].grid_version;
}

bool TieredFlowField::is_outside(Cell cell) const {
  return field.mark(cell) == FlowField::kUnreached && grid->has_edges(cell);
}

int64_t TieredFlowField::find_nearest_reachable(size_t tier, const Level& level) {
  const auto reached = [&](Cell cell) { return field.mark(cell) != FlowField::kUnreached; };
  const std::vector<NearestReachable> old = std::exchange(nearest_reachable_, {});
  if (!field.exhausted) return 0;
  const std::vector<Cell> followers = wanted();
  if (std::ranges::all_of(followers, reached)) return 0;
  // A roof may be nearer still, and be of no use to anybody.
  const size_t floors = level.floor_count();
  std::bitset<kMaxFloors> has_followers;
  for (const Cell cell : followers)
    has_followers[floor_of(cell)] = has_followers[floor_of(cell)] || !reached(cell);
  int64_t work = 0;
  for (const Source& source : tiers_[tier].sources) {
    if (nearest_reachable_.size() == kMostReachablePoints) break;
    const auto kept = std::ranges::find_if(old, [&](const NearestReachable& reachable) {
      return reachable.source.target == source.target &&
             length(reachable.source.position - source.position) < kReachableKeptM &&
             reachable.place && is_outside(cell_at(*reachable.place, reachable.place->floor));
    });
    NearestReachable& reachable =
        nearest_reachable_.emplace_back(kept != old.end() ? *kept : NearestReachable{source});
    if (reachable.place) continue;
    double least_sq = kReachableSearchM * kReachableSearchM;
    for (int32_t y = -kReachableSearchM; y <= kReachableSearchM; ++y) {
      for (int32_t x = -kReachableSearchM; x <= kReachableSearchM; ++x, ++work) {
        for (size_t floor = 0; floor < floors && x * x + y * y < least_sq; ++floor) {
          const Cell cell = cell_at(source.position, floor) + Cell{x, y};
          if (!is_outside(cell) || !has_followers[floor]) continue;
          least_sq = x * x + y * y;
          reachable.place =
              level.on_floor(floor).footing_at(grid->node_at(cell).value_or(Vec2{}), 0);
        }
      }
    }
  }
  return work / 4;
}

std::optional<Spot> TieredFlowField::nearest_reachable(uint16_t target) const {
  const auto found =
      std::ranges::find(nearest_reachable_, target,
                        [](const NearestReachable& reachable) { return reachable.source.target; });
  return found == nearest_reachable_.end() ? std::nullopt : found->place;
}

void TieredFlowField::pass_completed(size_t tier) {
  for (Tier& wider : std::span(tiers_).subspan(tier + 1)) wider = tiers_[tier];
  uncovered_ = false;
}

}  // namespace hordewire
