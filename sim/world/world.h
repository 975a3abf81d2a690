#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "sim/behaviors/line_of_sight.h"
#include "sim/behaviors/planner.h"
#include "sim/behaviors/slots.h"
#include "sim/motion/kernels.h"
#include "sim/nav/flow_field_cache.h"
#include "sim/nav/traffic.h"
#include "sim/state/step.h"

namespace hordewire {

/// How a world uses the machine. No result depends on it.
struct ExecutorOptions {
  size_t threads = 1;
  const Kernels* kernels = supported_kernels().front();
};

struct WorldSettings {
  uint32_t tick_hz = 0;
  uint32_t seed = 0;
  LevelOfDetail detail;
};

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
  kStrike
};
inline constexpr std::array kPhaseNames{"sort",  "route", "plan",    "sense", "slots",
                                        "steer", "move",  "collide", "strike"};

/// What one agent would decide now. Points are in the world.
struct Explanation {
  AgentState state = AgentState::kIdle;
  uint16_t target = Targets::kNone;
  Awareness awareness = Awareness::kInformed;
  Sight sight = Sight::kVisible;
  /// How many agents with its target are nearer to that.
  size_t nearer_agents = 0;
  bool holds_slot = false;
  std::optional<Vec2> waypoint;
  Detour detour = Detour::kNone;
  double ground_cost = 1;
  double right_of_way = 0;
  std::vector<uint32_t> leaders;
  std::optional<uint32_t> avoided_obstacle;
  SteeringTerms steering;
};

/// The state of one room, and the tick that advances it. `Simulation` edits it for commands.
class World {
 public:
  World(WorldSettings settings, ExecutorOptions executor_options);

  /// Does ahead what routing would spread over the first seconds. Call it once, on a new world.
  void prepare_navigation();
  void step();
  /// Only before the first step.
  void start_at(uint64_t tick) { tick_ = steps_ = tick; }
  uint64_t tick() const { return tick_; }
  const WorldSettings& settings() const { return settings_; }
  void hash(Hasher& hasher) const;
  /// Runs a step's own phases on a copy of the agent and its neighbours.
  Explanation explain(size_t agent) const;

  /// What one step leaves for the next, beyond the crowd, the targets and the obstacles themselves.
  void save_working_state(std::string& out) const;
  /// Either of these is called once, on a world that has been given those three.
  bool load_working_state(std::string_view bytes);
  void start_work_afresh();

  /// Has an agent look round afresh, and choose its target and course, on the next tick.
  void replan(size_t agent) {
    traits::kReplan.set(crowd.traits[agent], true);
    if (crowd.wall_clearance.allocated()) crowd.wall_clearance[agent] = 0;
    planner_.request_replans();
  }
  /// Drops whatever an agent is doing that its new or changed profile does not allow.
  void adopt_profile(size_t agent);
  void set_speed_scale(size_t agent, float scale);
  /// No agent has moved faster than this in the last tick.
  double speed_bound() const;
  /// How far the last step may have moved an agent from where `rows` has it, unless walls changed.
  std::optional<double> drift_from_rows() const;
  const Rows& rows() const { return rows_; }
  const FlowFieldCache& flow_fields() const { return flow_fields_; }
  /// Requires a level that blocks something.
  Reachability reachability(double radius, Vec2 goal) {
    flow_fields_.free_unused_grids(profiles);  // A paused room takes no step that would.
    return flow_fields_.reachability(level, radius, goal);
  }
  const Traffic& traffic() const { return traffic_; }

  Crowd crowd;
  Profiles profiles;
  Targets targets;
  Level level;
  Patrols patrols;
  /// What agents have done since it was last emptied.
  AgentEvents events;
  /// Called as each phase ends, for whoever has a clock.
  std::function<void(Phase)> on_phase_end = [](Phase) {};

 private:
  static void serialize(auto& self, auto& archive);
  uint32_t steps_in_tick() const;
  float step_seconds() const { return 1 / static_cast<float>(steps_in_tick() * settings_.tick_hz); }
  uint32_t hashed_seed() const { return static_cast<uint32_t>(scramble(settings_.seed)); }
  Step next_step();
  void substep();
  void steer(const Step& step);
  void move(const Step& step);

  WorldSettings settings_;
  const Kernels& kernels_;
  Workers workers_;
  uint64_t tick_ = 0;
  uint64_t steps_ = 0;
  bool rows_hold_ = false;
  double furthest_pushed_m_ = 0;
  double fastest_in_tick_ = 0;
  FlowFieldCache flow_fields_;
  Traffic traffic_;
  Planner planner_;
  SlotSolver slots_;
  TargetTable target_table_;

  // Rebuilt in every step, and kept only for their memory.
  Rows rows_;
  Scratch scratch_;
  std::vector<std::vector<HeadingSum>> flow_;
  std::vector<Pair> large_pairs_;
};

}  // namespace hordewire
