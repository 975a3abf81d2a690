#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>

#include "sim/nav/flow_field_cache.h"
#include "sim/nav/jam_survey.h"
#include "sim/state/step.h"

namespace hordewire {

/// Prices the ground by the crowd on it, and keeps `CrowdFields` fresh for each flow field whose
/// followers are jammed. With no flow fields it does nothing, and at rest it floods nothing.
class Traffic {
 public:
  /// Traffic gets this share of `FlowFieldCache::kBudgetCells`.
  static constexpr int64_t kBudgetCells = FlowFieldCache::kBudgetCells / 4;

  void demand(std::span<const FlowFieldDemand> demands, uint64_t now);
  /// Returns the work that it did, in flooded cells.
  int64_t advance(const Step& step, const FlowFieldCache& flow_fields);

  /// Returns the costs for bodies of one size, or null while those follow no field.
  const CellCosts* costs(uint16_t size) const {
    const auto found = pricings_.find(size);
    return found == pricings_.end() ? nullptr : &found->second.costs;
  }
  /// Returns null unless the field's followers are jammed.
  const CrowdFields* fields(FlowFieldKey key) const {
    const auto found = jams_.find(key);
    return found == jams_.end() || !found->second.fields ? nullptr : &*found->second.fields;
  }
  bool is_surveying() const { return surveying_.has_value(); }
  /// How many surveys have been finished.
  uint64_t surveys() const { return surveys_; }

  static void serialize(auto& self, auto& archive) {
    archive(self.pricings_, self.jams_, self.surveying_, self.surveys_);
    if (self.surveying_) archive(self.survey_);
  }

 private:
  struct Pricing {
    CellCosts costs;
    /// The grid's pages are priced in turn. This is the next, and the step at which the round
    /// began.
    uint64_t next_page = 0;
    uint64_t round_began = 0;
    static void serialize(auto& self, auto& archive) {
      archive(self.costs, self.next_page, self.round_began);
    }
  };

  /// Closes lanes that drain nothing, until many more are held back or a wall or a target moves.
  struct Drain {
    bool goes_on(uint32_t held_back, uint64_t now, uint64_t timeout);
    uint32_t most = 0;
    uint32_t least = 0;
    uint64_t changed_at = 0;
  };

  struct Jam {
    void close_idle_lanes(const Step& step);

    /// Where followers are held up, and the step in which one last said so.
    std::map<Cell, uint64_t> pages;
    std::optional<CrowdFields> fields;
    /// The step in which a survey last began or was found needless, and a digest of its inputs.
    std::optional<uint64_t> checked_at;
    uint64_t inputs = 0;
    /// The version of the walls that the last survey's plain field knew.
    uint64_t walls_version = 0;
    bool has_blockers = false;
    Drain drain;
    static void serialize(auto& self, auto& archive) {
      archive(self.pages, self.fields, self.checked_at, self.inputs, self.walls_version,
              self.has_blockers, self.drain);
    }
  };

  void drop_unused(const Step& step, const FlowFieldCache& flow_fields);
  void price(const Step& step, const FlowFieldCache& flow_fields, int64_t& work);
  std::optional<FlowFieldKey> most_overdue(const Step& step,
                                           const FlowFieldCache& flow_fields) const;
  void start_survey(const Step& step, FlowFieldKey key, const TieredFlowField& flow, int64_t& work);
  void end_survey(const Step& step, Jam& jam);

  std::map<uint16_t, Pricing> pricings_;
  std::map<FlowFieldKey, Jam> jams_;
  std::optional<FlowFieldKey> surveying_;
  JamSurvey survey_;
  uint64_t surveys_ = 0;
};

}  // namespace hordewire
