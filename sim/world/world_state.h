#pragma once

#include "base/parallel_for.h"
#include "sim/behaviors/slots.h"
#include "sim/behaviors/strike.h"
#include "sim/motion/projectiles.h"
#include "sim/motion/zone_effects.h"
#include "sim/state/agent_events.h"
#include "sim/state/step.h"

namespace hordewire {

/// How a world uses the machine. No result depends on it.
struct ExecutorOptions {
  /// The size of the world's own pool, which it has only if there is no `host`.
  size_t threads = 1;
  const InstructionSet* simd = supported_instruction_sets().front();
  /// The host's threads, which must outlive the world.
  ParallelFor* host = nullptr;
};

/// What is fixed for a world's whole life.
struct WorldSettings {
  /// Slower ticks are split into several steps, since contacts need this rate.
  static constexpr uint32_t kMinStepHz = 20;

  uint32_t steps_in_tick() const { return (kMinStepHz + tick_hz - 1) / tick_hz; }
  float step_seconds() const { return 1 / static_cast<float>(steps_in_tick() * tick_hz); }

  uint32_t tick_hz = 0;
  uint32_t seed = 0;
  LevelOfDetail detail;
  /// Agents spawn and wander only inside this.
  Rect ground = Rect::around({}, kMaxCoordinateM);
  /// Whether strikes between agents raise events.
  bool agent_strike_events = false;
  /// This is null for a flat room.
  std::shared_ptr<const Floors> floors;
  /// How far off the stream may have a moving agent, on each axis. Rewound shots allow for it.
  double stream_error_m = 0;
};

/// The data that `World` guards, and that its `Pipeline` advances.
struct WorldState {
  WorldSettings settings;
  uint64_t tick = 0;
  /// How many ids have been handed out. The next is the low 32 bits of one more.
  uint64_t ids_used = 0;
  Crowd crowd;
  Profiles profiles;
  Targets targets;
  Level level;
  Patrols patrols;
  /// The oldest is first.
  std::vector<Projectile> projectiles;
  uint32_t projectiles_fired = 0;

  // The phases of a tick add to these, and `World` empties them.
  AgentEvents agent_events;
  Removals removals;
  std::vector<Blow> blows;
  std::vector<ZoneCrossing> crossings;
  std::vector<ProjectileEnd> projectile_ends;
};

}  // namespace hordewire
