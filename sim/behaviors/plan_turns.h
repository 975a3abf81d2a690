#pragma once

#include "sim/nav/flow_field_cache.h"
#include "sim/state/step.h"

namespace hordewire {

/// Holds what is added to an agent's id to give its turns, and whether it plans at half rate. Only
/// a room that has had a large crowd among walls has it.
inline const ColumnKey<Column<uint32_t>> kPlanPhase("plan_phase");

/// When an agent plans. In a small crowd all go by id.
enum class Cadence : uint8_t {
  /// Its turns are staggered by its id, so that neighbours do not all change their minds at once.
  kById,
  /// It shares its turns with its strip of the crowd. A step then reads the walls and fields of a
  /// few strips, and one agent leaves in the cache what the next one needs.
  kByStrip,
  /// It goes by strip, and has half as many turns.
  kAtHalfRate,
};

/// Says which agents plan in a step.
class PlanTurns {
 public:
  static constexpr size_t kLargeCrowd = 4096;

  explicit PlanTurns(const Step& step)
      : ids_(step.crowd.id.data()),
        used_(step.crowd[kPlanPhase].allocated() ? UINT32_MAX : 0),
        words_((used_ != 0 ? step.crowd[kPlanPhase] : step.crowd.id).data()),
        now_(static_cast<uint32_t>(step.number)),
        in_strip_(static_cast<uint32_t>(step.crowd.size() / kStrips + 1)),
        is_large_(used_ != 0 && step.crowd.size() >= kLargeCrowd) {}

  /// `period` is a power of two, and the same whether or not the agent plans at half rate.
  bool is_on_beat(size_t agent, uint32_t period) const {
    return (beat_of(agent) & (period - 1)) == 0;
  }
  bool has_turn(size_t agent) const { return has_turn_in<FlowFieldCache::kPlanPeriod>(agent); }
  bool has_second_turn(size_t agent) const {
    return has_turn_in<2 * FlowFieldCache::kPlanPeriod>(agent);
  }
  bool has_full_turn(size_t agent) const {
    return has_turn_in<FlowFieldCache::kFullPlanPeriod>(agent);
  }

  bool is_crowd_large() const { return is_large_; }
  bool is_at_half_rate(size_t agent) const { return (word_of(agent) & kHalfRate) != 0; }
  /// Call this only when the agent has just planned, since it moves the next turn.
  void set_cadence(size_t agent, Cadence cadence) const {
    if (used_ == 0) return;
    // The id's next bit stays, and spreads a strip's full turns over both halves of their period.
    const uint32_t phase = static_cast<uint32_t>(agent) / in_strip_ | (ids_[agent] & kStrips);
    words_[agent] =
        cadence == Cadence::kById
            ? 0
            : (phase - ids_[agent]) % kHalfRate | (cadence == Cadence::kAtHalfRate ? kHalfRate : 0);
  }

 private:
  static constexpr uint32_t kStrips = FlowFieldCache::kFullPlanPeriod;
  static constexpr uint32_t kHalfRate = 2 * kStrips;
  static_assert(std::has_single_bit(FlowFieldCache::kPlanPeriod) && std::has_single_bit(kStrips));

  uint32_t word_of(size_t agent) const { return words_[agent] & used_; }
  uint32_t beat_of(size_t agent) const { return ids_[agent] + word_of(agent) + now_; }
  template <uint32_t kPeriod>
  bool has_turn_in(size_t agent) const {
    const uint32_t doubling = (word_of(agent) & kHalfRate) / (kHalfRate / kPeriod);
    return (beat_of(agent) & (doubling | (kPeriod - 1))) == 0;
  }

  const uint32_t* ids_;
  /// With no column this is 0, and masks out the ids that stand in for it. So loops need no branch.
  uint32_t used_;
  uint32_t* words_;
  uint32_t now_;
  uint32_t in_strip_;
  bool is_large_;
};

}  // namespace hordewire
