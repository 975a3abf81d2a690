#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "sim/nav/flow_field.h"

namespace hordewire {

/// How soon an agent that follows a field will report again. One that is drowsy may fall asleep
/// before its next turn. One that plans at half rate counts as asleep.
enum class Vigil : uint8_t { kAwake, kDrowsy, kAsleep };

/// A flow field, and how out of date each part of it is.
///
/// Far from a source, its last few metres change nobody's way. So a field is renewed in tiers:
/// the ground near its sources often, and each wider ring four times more seldom.
class TieredFlowField {
 public:
  static constexpr std::array<double, 5> kTierReachM{12, 48, 192, 768, Rect::kInfinity};
  static constexpr size_t kWidest = kTierReachM.size() - 1;
  /// A sleeping agent reports only once in this many periods.
  static constexpr int32_t kPeriodsOfASleeper = 4;

  /// How many of the first tiers are quick to flood from so many sources.
  static size_t quick_tiers(size_t sources);

  /// Notes an agent that needs the field at `cell`. A `passive` one does not keep it alive.
  void want(Cell cell, bool uncovered, bool passive, Vigil vigil);
  /// From now on passes record distances, which only pricing the crowd needs.
  void measure();
  bool measures() const { return measures_; }
  bool has_distances() const { return has_distances_; }
  /// Agents report once in a period, so this forgets those of the last but one.
  void start_period(uint64_t number);
  bool is_wanted() const;
  std::vector<Cell> wanted() const;
  bool leaves_somebody_out() const { return uncovered_; }

  /// Finds the tiers that are out of date, and returns the work that this took.
  /// There are no `sources` for a field whose sources never move.
  int64_t review(std::optional<std::span<const Source>> sources);
  /// The widest tier from `first` to before `end` that needs a flood.
  std::optional<size_t> due(size_t first, size_t end) const;
  const std::vector<Source>& last_sources() const { return tiers_[0].sources; }
  uint64_t renewed_at(size_t tier) const { return tiers_[tier].renewed_at; }

  void pass_begun(size_t tier, std::span<const Source> sources, uint64_t now);
  void pass_ended(size_t tier, bool measured);
  /// How many floods have ended, and the grid's version that the last of them began with.
  uint64_t passes() const { return passes_; }
  uint64_t walls_version() const { return walls_version_; }
  /// Notes that a pass has covered all who want the field, so no wider one is needed.
  void pass_completed(size_t tier);
  /// After a complete pass, looks for the nearest reachable point to each of its first few sources.
  /// Returns the work.
  int64_t find_nearest_reachable(size_t tier, const Level& level);
  /// Returns the nearest ground outside a target that is shut in. That point stays put while the
  /// target paces about, so that those who wait there can rest.
  std::optional<Spot> nearest_reachable(uint16_t target) const;
  void owe(size_t tier) { tiers_[tier].due = true; }

  /// This lists all but `grid`.
  static void serialize(auto& self, auto& archive) {
    archive(self.field, self.tiers_, self.nearest_reachable_, self.awake_, self.asleep_,
            self.uncovered_, self.idle_periods_, self.measures_, self.has_distances_, self.passes_,
            self.walls_version_);
  }

  NavGrid* grid = nullptr;
  /// Starts to fetch what a follower reads of its own cell after it has traced its way.
  void prefetch(Cell cell) const {
    grid->prefetch(cell);
    const FlowField::Page* page = field.pages.find(page_of(cell));
    if (page && !page->targets.empty()) prefetch_lines<1>(&page->targets[index_of(cell)]);
    if (page && !page->distances.empty()) prefetch_lines<1>(&page->distances[index_of(cell)]);
  }

  FlowField field;

 private:
  /// What the last flood to reach so far began with.
  struct Tier {
    std::vector<Source> sources;
    uint64_t grid_version = 0;
    uint64_t renewed_at = 0;
    bool due = true;
    static void serialize(auto& self, auto& archive) {
      archive(self.sources, self.grid_version, self.renewed_at, self.due);
    }
  };

  struct NearestReachable {
    Source source;
    std::optional<Footing> place;
    static void serialize(auto& self, auto& archive) { archive(self.source, self.place); }
  };

  /// The cells that have been wanted in the present round of reports, and in the one before.
  struct Reports {
    void start_round() {
      std::swap(now, before);
      now.clear();
    }
    static void serialize(auto& self, auto& archive) { archive(self.now, self.before); }

    std::vector<Cell> now;
    std::vector<Cell> before;
  };

  bool is_outside(Cell cell) const;
  bool walls_changed(size_t tier, int64_t& work) const;

  std::array<Tier, kTierReachM.size()> tiers_;
  std::vector<NearestReachable> nearest_reachable_;
  Reports awake_;
  Reports asleep_;
  bool uncovered_ = false;
  /// This counts from when the next report is due, and so may be negative.
  int32_t idle_periods_ = 0;
  bool measures_ = false;
  bool has_distances_ = false;
  uint64_t passes_ = 0;
  uint64_t walls_version_ = 0;
};

/// Whether a flood is needed before the field can say anything about `cell`.
inline bool is_uncovered(const TieredFlowField* flow, Cell cell) {
  if (!flow) return true;
  if (flow->field.exhausted || flow->field.mark(cell) != FlowField::kUnreached) return false;
  return !flow->grid->built(cell) || flow->grid->node_at(cell);
}

}  // namespace hordewire
