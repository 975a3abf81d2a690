#include "sim/state/target_move.h"

#include <algorithm>

namespace hordewire {
namespace {

// The game's own collision may be tighter than the body, so the centre may go right up to a wall.
// But half the body must be able to follow, or a player could hide in a crack that no strike
// reaches.
Vec2 end_of_move(const Level& level, Vec2 from, Vec2 wanted, double radius) {
  if (!level.passable(from, wanted, Level::kRayRadiusM)) return level.slide(from, wanted, radius);
  const double half = radius / 2;
  if (level.passable(from, wanted, half)) return wanted;
  const Vec2 reached = level.slide(from, wanted, half);
  const bool is_wedged = level.clearance(reached, half) < half - Level::kRayRadiusM;
  return !is_wedged && length(reached - wanted) <= half ? wanted : reached;
}

}  // namespace

void apply_move(Target& target, const Level& level, const TargetMove& move) {
  Vec2 wanted = move.position;
  Vec2 velocity = move.velocity.value_or(Vec2{});
  if (move.max_speed) {
    const Vec2 way = clamp_length(wanted - target.position, *move.max_speed * target.move_credit);
    target.move_credit =
        std::max(target.move_credit - length(way) / std::max(*move.max_speed, 1e-9), 0.0);
    if (way != wanted - target.position) wanted = target.position + way;
    velocity = clamp_length(velocity, *move.max_speed);
  }
  Vec2 from = target.position;
  if (level.solid_at(from) || level.clearance(from, 1) < Level::kRayRadiusM) {
    from = level.nearest_free(from, std::max(target.radius, 0.1)).value_or(from);
  }
  if (target.blocked_by_agents) wanted = stop_at_bodies(target, from, wanted, move.bodies);
  target.report(end_of_move(level, from, wanted, target.radius), false);
  if (move.velocity) target.give_velocity(velocity);
  if (move.facing_turns) target.facing_turns = *move.facing_turns;
}

}  // namespace hordewire
