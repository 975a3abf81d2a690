#pragma once

#include <optional>

#include "sim/state/body_block.h"
#include "sim/state/targets.h"

namespace hordewire {

/// Where a player's game says that the player has got to.
struct TargetMove {
  Location position;
  std::optional<Vec2> velocity;
  std::optional<double> facing_turns;
  /// The move is cut short if it would take the target faster than this.
  std::optional<double> max_speed;
  /// For a target that agents block: those that are near its way.
  std::vector<SolidBody> bodies;
};

/// Puts `target` at a point, whatever walls there are. One that is not teleported may be in the
/// air.
void place_target(Target& target, const Level& level, const Location& point, bool is_new,
                  bool teleport);

/// Returns the ground that a body reaches when it walks towards `wanted`, as `apply_move` has it.
Spot walk_body(const Level& level, Spot from, Vec2 wanted, double radius);

/// Takes `target` as far towards the move's position as walls, bodies and its speed limit allow.
void apply_move(Target& target, const Level& level, const TargetMove& move);

}  // namespace hordewire
