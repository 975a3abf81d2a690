#pragma once

#include "sim/behaviors/plan_turns.h"
#include "sim/state/agent.h"

namespace hordewire {

/// Says which agents think in a step: those whose turn it is, and those that cannot wait for it.
struct Agenda {
  /// Returns 0 or 1, without a branch.
  int has_turn(size_t agent) const {
    return static_cast<int>(turns.has_turn(agent)) | traits::kReplan.get(step.crowd.traits[agent]) |
           static_cast<int>(is_everybodys_turn);
  }
  /// Answers for the line of agents from `first`, as `for_each_agent` asks.
  void operator()(size_t first, LineFlags& flags) const;

  const Step& step;
  PlanTurns turns;
  bool is_everybodys_turn = false;
  /// Unless walls have just changed, a chaser that sleeps plans only on its full turns.
  bool sleepers_may_doze = false;
  /// Some agents follow routes, and need a new waypoint as soon as they reach the last.
  bool has_routes = false;
  /// Some agents perceive or patrol, and must react in the step that brings them news.
  bool has_watchers = false;
};

}  // namespace hordewire
