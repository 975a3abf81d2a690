#pragma once

#include <functional>

#include "sim/behaviors/planner.h"
#include "sim/motion/crossings.h"
#include "sim/motion/move.h"
#include "sim/motion/sleep.h"
#include "sim/nav/flow_field_cache.h"
#include "sim/nav/traffic.h"
#include "sim/world/world_state.h"

namespace hordewire {

/// The parts of a tick, in order.
enum class Phase : uint8_t {
  kSort,
  kRoute,
  kPlan,
  kSense,
  kSlots,
  kSteer,
  kMove,
  kCollide,
  kStrikes,
  kRules
};
inline constexpr std::array kPhaseNames{"sort",  "route", "plan",    "sense",  "slots",
                                        "steer", "move",  "collide", "strike", "rules"};

/// Runs the phases of a tick over a `WorldState`, and owns what one step leaves for the next.
class Pipeline {
 public:
  Pipeline(WorldState& state, const ExecutorOptions& options);

  /// Builds at once the navigation grids that steps would otherwise build bit by bit.
  void prepare_navigation();
  /// Makes the steps count on from the state's tick, for a world that has been restored.
  void resume() { steps_ = state_.tick; }
  void request_replans() {
    planner_.request_replans();
    all_look_until_ = steps_ + 2 * Fronts::kPeriodSteps;
  }

  /// Call this when a profile has changed.
  void wake_all() { sleep_.wake_all(); }

  void begin_tick() { fastest_in_tick_ = 0; }
  /// A tick has `WorldSettings::steps_in_tick` of these.
  void run_step();
  /// Runs what counts in whole ticks.
  void end_tick();

  /// No agent has moved faster than this in the last tick.
  double speed_bound() const;
  /// Returns how far the last step may have moved an agent from where `rows` has it. There is no
  /// such bound if walls changed in that step.
  std::optional<double> drift_from_rows() const;
  /// `size` is a `FlowFieldKey`'s. Requires a level that blocks something.
  Reachability reachability(uint16_t size, const Reachability::Question& question);

  const InstructionSet& simd() const { return simd_; }
  uint64_t steps() const { return steps_; }
  uint32_t hashed_seed() const { return static_cast<uint32_t>(scramble(state_.settings.seed)); }
  const Rows& rows() const { return rows_; }
  const FlowFieldCache& flow_fields() const { return flow_fields_; }
  const Traffic& traffic() const { return traffic_; }
  const Fronts& fronts() const { return fronts_; }
  const Planner& planner() const { return planner_; }

  static void serialize(auto& self, auto& archive) {
    archive(self.steps_, self.flow_fields_, self.traffic_, self.planner_, self.target_table_,
            self.state_.targets, self.state_.level, self.state_.patrols, self.fronts_,
            self.all_look_until_, self.zones_, self.crossings_, self.sleep_);
  }

  std::function<void(Phase)> on_phase_end = [](Phase) {};

 private:
  Step next_step();
  void sort();
  void survey_fronts(const Step& step);
  void steer_crowd(const Step& step);
  void move_crowd(const Step& step, std::span<const Rect> level_changes);
  void collide(const Step& step);

  WorldState& state_;
  const InstructionSet& simd_;
  Workers workers_;
  uint64_t steps_ = 0;
  bool rows_hold_ = false;
  double longest_move_m_ = 0;
  double fastest_in_tick_ = 0;

  FlowFieldCache flow_fields_;
  Traffic traffic_;
  Fronts fronts_;
  /// After an edit, an enemy may be near to any agent.
  uint64_t all_look_until_ = 0;
  ZoneEffects zones_;
  Crossings crossings_;
  Sleep sleep_;
  Planner planner_;
  SlotSolver slots_;
  TargetTable target_table_;

  // These are rebuilt in every step, and kept only for their memory.
  Rows rows_;
  Scratch scratch_;
  std::vector<std::vector<HeadingSum>> heading_sums_;
  std::vector<Words> contact_spaces_;
  std::vector<Pair> large_pairs_;
};

}  // namespace hordewire
