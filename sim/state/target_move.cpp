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

/// Returns the ground that a target on `walked` is over, now that it says that it is at `point`.
Footing ground_under(const Level& level, const Footing& walked, const Location& point) {
  constexpr double kHighestJumpM = 2.5;
  constexpr double kLandedWithinM = 0.25;
  if (!point.z) return walked;
  const Footing nearest = level.locate(point);
  const bool only_jumps = *point.z < nearest.z - kLandedWithinM &&
                          *point.z > walked.z - kLandedWithinM &&
                          *point.z < walked.z + kHighestJumpM &&
                          length(walked - point) <= length(nearest - point) + kLandedWithinM;
  return only_jumps ? walked : nearest;
}

void settle(Target& target, const Level& level, const Footing& ground, std::optional<double> z) {
  // A baked floor lies a little above or below the game's own.
  constexpr double kOnTheFloorM = 0.2;
  target.anchor.z = ground.z;
  target.lift =
      z && (!level.floors() || std::abs(*z - ground.z) > kOnTheFloorM) ? *z - ground.z : 0;
}

Vec2 on_free_ground(const Level& level, Vec2 from, double radius) {
  if (!level.solid_at(from) && level.clearance(from, 1) >= Level::kRayRadiusM) return from;
  return level.nearest_free(from, std::max(radius, 0.1)).value_or(from);
}

/// It goes a stretch at a time, so that it passes from floor to floor and never meets a cut.
Footing walk_on_floors(const Level& level, Footing at, Vec2 wanted, double radius) {
  constexpr double kStretchM = 1;
  constexpr int kMostStretches = 64;
  for (int stretch = 0; stretch < kMostStretches; ++stretch) {
    const Level& own = level.on_floor(at.floor);
    const bool is_last = length(wanted - at) <= kStretchM;
    const Vec2 next = is_last ? wanted : at + unit(wanted - at) * kStretchM;
    const Vec2 from = on_free_ground(own, at, radius);
    at = own.footing_at(end_of_move(own, from, next, radius), at.z);
    if (is_last || length(at - from) < kStretchM / 4) break;
  }
  return at;
}

// One that cannot walk there may have jumped or dropped.
void move_on_floors(Target& target, const Level& level, const Location& wanted) {
  const Footing walked = walk_on_floors(level, level.locate(target.spot()), wanted, target.radius);
  const Footing ground = ground_under(level, level.floors()->follow(walked, wanted), wanted);
  const bool has_walked =
      Vec2(walked) == Vec2(wanted) && std::abs(ground.z - walked.z) < kLeastHeadroomM / 2;
  const Spot eyes = raised(target.feet(), kEyeHeightM);
  const bool has_flown =
      !has_walked && wanted.z &&
      level.clear_flight(eyes, {wanted, *wanted.z + kEyeHeightM}, target.radius / 2) &&
      (Vec2(ground) != Vec2(wanted) || *wanted.z > ground.z - kLeastHeadroomM / 2);
  target.report(has_flown ? Vec2(wanted) : Vec2(walked), false);
  if (has_flown) return settle(target, level, ground, wanted.z);
  // A jump ends where the head meets a ceiling.
  const bool is_in_the_air = wanted.z && *wanted.z > walked.z;
  const bool has_headroom =
      is_in_the_air && !level.floors()->first_hit(eyes, {walked, *wanted.z + kEyeHeightM}, false);
  const bool stays_up = is_in_the_air &&
                        std::abs(walked.z - target.anchor.z) < kLeastHeadroomM / 2 &&
                        *wanted.z > eyes.z - kEyeHeightM;
  settle(target, level, walked,
         has_headroom ? wanted.z
         : stays_up   ? std::optional(eyes.z - kEyeHeightM)
                      : std::nullopt);
}

}  // namespace

void place_target(Target& target, const Level& level, const Location& point, bool is_new,
                  bool teleport) {
  const Floors* floors = level.floors();
  const bool glides = !is_new && !teleport;
  const Footing ground =
      floors && glides
          ? ground_under(level, floors->follow(target.spot(), point), point)
          : level.locate(point, is_new ? std::nullopt : std::optional(target.anchor.z));
  target.report(point, !glides);
  settle(target, level, ground, floors && !glides ? std::nullopt : point.z);
}

Spot walk_body(const Level& level, Spot from, Vec2 wanted, double radius) {
  if (level.floors()) return walk_on_floors(level, level.locate(from), wanted, radius);
  return {end_of_move(level, on_free_ground(level, from, radius), wanted, radius)};
}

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
  const Vec2 from =
      level.floors() ? target.position : on_free_ground(level, target.position, target.radius);
  if (target.blocked_by_agents) wanted = stop_at_bodies(target, from, wanted, move.bodies);
  if (level.floors()) {
    move_on_floors(target, level, {wanted, move.position.z});
  } else {
    target.report(end_of_move(level, from, wanted, target.radius), false);
    target.lift = move.position.z.value_or(0);
  }
  if (move.velocity) target.give_velocity(velocity);
  if (move.facing_turns) target.facing_turns = *move.facing_turns;
}

}  // namespace hordewire
