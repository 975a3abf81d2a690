#pragma once

#include "sim/nav/flow_field_cache.h"
#include "sim/state/step.h"

namespace hordewire {

/// Says when each agent plans. Only a room that has had a large crowd among walls has it; in any
/// other the id does.
inline const ColumnKey<Column<uint32_t>> kPlanPhase("plan_phase");

/// Says which agents plan in a step. Each has one turn in every period that begins on a multiple of
/// its own length.
///
/// A large crowd saves work in two ways. It plans strip by strip, so that a step reads the walls
/// and fields of a part of the level, and one agent leaves in the cache what the next one needs.
/// And its chasers that are far from their targets are coarse: they have half as many turns.
class PlanTurns {
 public:
  static constexpr size_t kLargeCrowd = 4096;

  explicit PlanTurns(const Step& step)
      : crowd_(step.crowd),
        coarse_bit_(crowd_[kPlanPhase].allocated() ? kCoarse : 0),
        phases_((coarse_bit_ != 0 ? crowd_[kPlanPhase] : crowd_.id).data()),
        now_(static_cast<uint32_t>(step.number)) {}

  /// `period` is a power of two, and the same whether or not the agent is coarse.
  bool is_on_beat(size_t agent, uint32_t period) const {
    return ((phases_[agent] + now_) & (period - 1)) == 0;
  }
  bool has_turn(size_t agent) const { return has_turn_in<FlowFieldCache::kPlanPeriod>(agent); }
  bool has_second_turn(size_t agent) const {
    return has_turn_in<2 * FlowFieldCache::kPlanPeriod>(agent);
  }
  bool has_full_turn(size_t agent) const {
    return has_turn_in<FlowFieldCache::kFullPlanPeriod>(agent);
  }

  bool is_coarse(size_t agent) const { return (phases_[agent] & coarse_bit_) != 0; }
  bool allows_coarse() const { return coarse_bit_ != 0 && crowd_.size() >= kLargeCrowd; }
  void set_coarse(size_t agent, bool coarse) const {
    phases_[agent] = (phases_[agent] & ~coarse_bit_) | (coarse ? coarse_bit_ : 0);
  }

  /// Cuts a large crowd into equal strips anew, once in each full period.
  static void deal(const Step& step) {
    constexpr uint32_t kStrips = FlowFieldCache::kFullPlanPeriod;
    Crowd& crowd = step.crowd;
    Column<uint32_t>& phases = crowd[kPlanPhase];
    const bool is_large = crowd.size() >= kLargeCrowd;
    if (step.number % kStrips != 0 || (!is_large && !phases.allocated())) return;
    crowd.enable(phases);
    const size_t in_strip = crowd.size() / kStrips + 1;
    for (uint32_t strip = 0, i = 0; i < crowd.size(); ++strip) {
      for (const size_t end = std::min(i + in_strip, crowd.size()); i < end; ++i) {
        // The id spreads the full turns of a strip's coarse agents over both halves of their
        // period.
        const uint32_t own = crowd.id[i] % (2 * kStrips);
        phases[i] = (phases[i] & kCoarse) | (is_large ? strip | (own & kStrips) : own);
      }
    }
  }

 private:
  static constexpr uint32_t kCoarse = 256;
  static_assert(std::has_single_bit(FlowFieldCache::kPlanPeriod) &&
                std::has_single_bit(FlowFieldCache::kFullPlanPeriod) &&
                2 * FlowFieldCache::kFullPlanPeriod <= kCoarse);

  template <uint32_t kPeriod>
  bool has_turn_in(size_t agent) const {
    const uint32_t doubling = (phases_[agent] & coarse_bit_) / (kCoarse / kPeriod);
    return ((phases_[agent] + now_) & (doubling | (kPeriod - 1))) == 0;
  }

  Crowd& crowd_;
  uint32_t coarse_bit_;
  uint32_t* phases_;
  uint32_t now_;
};

}  // namespace hordewire
