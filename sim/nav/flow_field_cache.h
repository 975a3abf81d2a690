#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <vector>

#include "sim/nav/dijkstra_pass.h"
#include "sim/nav/flow_field_key.h"
#include "sim/nav/reachability.h"
#include "sim/nav/tiered_flow_field.h"
#include "sim/state/profiles.h"
#include "sim/state/step.h"
#include "sim/state/targets.h"

namespace hordewire {

/// An agent's word that it is following a field from a cell.
struct FlowFieldDemand {
  FlowFieldKey key;
  Cell cell;
  /// The field does not reach it, and has not been found unable to.
  bool uncovered = false;
  /// The agent is held up, or in a crowd.
  bool jammed = false;
  /// The agent needs the field only as long as others do.
  bool passive = false;
  Vigil vigil = Vigil::kAwake;
};

/// Keeps the flow fields that agents ask for fresh, within a fixed budget of work for each step.
/// With no walls in anybody's way there are no fields.
class FlowFieldCache {
 public:
  /// Every agent that follows a field reports once in this many steps, unless it sleeps or plans
  /// at half rate.
  static constexpr uint32_t kPlanPeriod = 8;
  /// One that is far from anything to decide casts its way afresh only this often.
  static constexpr uint32_t kFullPlanPeriod = TieredFlowField::kPeriodsOfASleeper * kPlanPeriod;
  /// A step passes it by at most the building of the few pages that one cell touches.
  static constexpr int64_t kBudgetCells = 50'000;

  /// Builds grids for bodies of these sizes now, so that the first wave need not wait for them.
  void prepare(const Level& level, std::span<const uint16_t> sizes);
  void level_changed(const Level& level, std::span<const Rect> changes);
  /// Frees the grids of the sizes that no profile has and no field needs.
  void free_unused_grids(const Profiles& profiles);
  size_t field_count() const { return flow_fields_.size(); }
  size_t grid_count() const { return grids_.size(); }
  void demand(const Level& level, std::span<const FlowFieldDemand> demands);
  /// `spent` is the part of this step's budget that has gone on other things.
  void advance(const Step& step, int64_t spent);

  /// The result answers at once where a body of that size has a route to a goal.
  Reachability reachability(const Level& level, uint16_t size,
                            const Reachability::Question& question);

  const TieredFlowField* find(FlowFieldKey key) const {
    const auto found = flow_fields_.find(key);
    return found == flow_fields_.end() ? nullptr : &found->second;
  }
  /// The body sizes that have fields, in ascending order.
  std::vector<uint16_t> sizes_in_use() const;
  /// Returns null for a size that has no field.
  const NavGrid* grid_in_use(uint16_t size) const {
    const auto first = flow_fields_.lower_bound({size, 0, {INT32_MIN, INT32_MIN}});
    return first != flow_fields_.end() && first->first.size == size ? first->second.grid : nullptr;
  }
  bool has_recent_changes() const { return !recent_changes_.empty(); }
  /// Returns false only if no wall near `way` has changed since the last full plans.
  bool walls_changed_lately(const Capsule& way) const {
    const Rect box = way.bounds();
    return std::ranges::any_of(recent_changes_,
                               [&](const Change& change) { return change.area.overlaps(box); });
  }
  /// Returns where fields may reach: the walls and enough ground for a crowd to flow round them.
  static Rect region(const Level& level, double radius);
  /// What the last `advance` did, in flooded cells.
  int64_t work() const { return work_; }
  bool is_in_a_pass() const { return quick_.key || long_.key; }

  static void serialize(auto& self, auto& archive) {
    archive(self.grids_, self.flow_fields_, self.recent_changes_, self.now_, self.owed_);
    for (auto* runner : {&self.quick_, &self.long_}) {
      archive(runner->key, runner->tier);
      if (runner->key) archive(runner->pass);
    }
    if constexpr (std::remove_reference_t<decltype(archive)>::kDeserializes)
      archive.require(self.mend_pointers());
  }

 private:
  /// Runs one flood at a time. There are two, so that the ground round a target is never left
  /// stale by a flood of the whole level.
  struct PassRunner {
    struct Waiting {
      bool can_wait = false;
      uint64_t renewed_at = 0;
      FlowFieldKey key;
      auto operator<=>(const Waiting&) const = default;
    };
    DijkstraPass pass;
    std::optional<FlowFieldKey> key;
    size_t tier = 0;
    /// The field that goes next is last.
    std::vector<Waiting> queue;
  };

  struct Change {
    Rect area;
    uint64_t at = 0;
  };

  NavGrid& grid_for(uint16_t size, const Level& level);
  bool mend_pointers();
  void age();
  /// Finds the field's tiers that are out of date, and returns how many sources it has.
  size_t review(FlowFieldKey key, TieredFlowField& flow, const Step& step);
  void queue_passes(const Step& step);
  std::optional<size_t> due_in(const PassRunner& runner, const TieredFlowField& flow,
                               size_t sources) const;
  void run(PassRunner& runner, int64_t budget, const Step& step);
  void start_pass(PassRunner& runner, FlowFieldKey key, const Step& step);
  void end_pass(PassRunner& runner, const Level& level);
  void interrupt_quick_pass(FlowFieldKey key);

  std::map<uint16_t, NavGrid> grids_;
  std::map<FlowFieldKey, TieredFlowField> flow_fields_;
  std::vector<Change> recent_changes_;
  PassRunner quick_;
  PassRunner long_;
  uint64_t now_ = 0;
  int64_t work_ = 0;
  /// Work on clutter that is still to be made up for, by steps that flood nothing.
  int64_t owed_ = 0;
};

}  // namespace hordewire
