#include "base/text.h"
#include "proto/schema/patch.h"
#include "sim/behaviors/line_of_sight.h"
#include "sim/behaviors/strike.h"
#include "sim/commands/convert.h"
#include "sim/commands/describe.h"
#include "sim/commands/edits.h"

namespace hordewire {
namespace {

void give_velocity(Target& target, Vec2 velocity) {
  target.velocity = velocity;
  target.velocity_given = true;
}

void clear(Target& target, std::string_view field) {
  static const v1::Target defaults = with_defaults(v1::Target());
  if (field == "radius") target.radius = defaults.radius();
  if (field == "active") target.active = defaults.active();
  if (field == "facing_deg") target.facing_turns = 0;
  if (field == "user_data") target.user_data = 0;
  if (field == "velocity") target.velocity_given = false;
  if (field == "path") target.path = {};
  if (field == "idle_timeout") target.idle_timeout = 0;
}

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

void set_target(World& world, NameRegistry& registry, const v1::Target& patch) {
  uint16_t index = world.targets.find(patch.id());
  const bool created = index == Targets::kNone;
  if (created) index = world.targets.add(patch.id());
  Target& target = world.targets[index];
  const double old_radius = target.radius;
  if (created) {
    clear(target, "radius");
    clear(target, "active");
  }
  for (const std::string& field : patch.clear()) clear(target, lower_case(field));
  if (patch.has_position()) target.report(to_vec2(patch.position()), created || patch.teleport());
  if (patch.has_velocity()) give_velocity(target, to_vec2(patch.velocity()));
  if (patch.has_radius()) target.radius = patch.radius();
  if (patch.has_facing_deg()) target.facing_turns = to_turns(patch.facing_deg());
  if (patch.has_user_data()) target.user_data = patch.user_data();
  if (patch.has_active()) target.active = patch.active();
  if (patch.has_idle_timeout()) target.idle_timeout = patch.idle_timeout();
  target.idle_ticks = 0;
  if (patch.has_path()) {
    target.path = to_path(patch.path());
    target.next_point = 0;
    target.wait_left = 0;
    target.velocity_given &= target.path.points.empty();
  }
  if (created || target.radius != old_radius) registry.changes.targets.insert(index);
}

void move_target(World& world, const v1::MoveTarget& move) {
  Target& target = world.targets[world.targets.find(move.id())];
  target.idle_ticks = 0;
  if (move.has_jumps() && move.jumps() != target.jumps % kJumpsModulus) return;
  const Level& level = world.level;
  Vec2 wanted = to_vec2(move.position());
  Vec2 velocity = to_vec2(move.velocity());
  if (move.has_max_speed()) {
    const Vec2 way = clamp_length(wanted - target.position, move.max_speed() * target.move_credit);
    target.move_credit =
        std::max(target.move_credit - length(way) / std::max(move.max_speed(), 1e-9), 0.0);
    if (way != wanted - target.position) wanted = target.position + way;
    velocity = clamp_length(velocity, move.max_speed());
  }
  Vec2 from = target.position;
  if (level.solid_at(from) || level.clearance(from, 1) < Level::kRayRadiusM) {
    from = level.nearest_free(from, std::max(target.radius, 0.1)).value_or(from);
  }
  target.report(end_of_move(level, from, wanted, target.radius), false);
  if (move.has_velocity()) give_velocity(target, velocity);
  if (move.has_facing_deg()) target.facing_turns = to_turns(move.facing_deg());
}

void remove_target(World& world, NameRegistry& registry, const v1::RemoveTarget& removal) {
  const uint16_t index = world.targets.find(removal.id());
  Crowd& crowd = world.crowd;
  for (size_t i = 0; i < crowd.size(); ++i) {
    if (crowd.assigned_target.allocated() && crowd.assigned_target[i] == index) {
      crowd.assigned_target[i] = Targets::kNone;
    }
    if (striking(crowd, i) == index) cancel_strike(crowd, i, world.events);
    if (crowd.target_of(i) != index) continue;
    forget_sight(crowd, i, world.events);
    traits::kTarget.set(crowd.traits[i], Targets::kNone);
    world.replan(i);
  }
  collect_events(world, registry);
  registry.changes.targets.erase(index);
  registry.changes.removed_target_numbers.push_back(world.targets[index].number);
  world.targets.remove(index);
}

std::vector<std::string> count_idle_tick(World& world) {
  std::vector<std::string> ended;
  for (size_t index = 1; index < world.targets.span(); ++index) {
    Target& target = world.targets[index];
    if (target.idle_timeout == 0) continue;
    const double idle_seconds = static_cast<double>(++target.idle_ticks) / world.settings().tick_hz;
    if (idle_seconds >= target.idle_timeout) ended.push_back(target.id);
  }
  return ended;
}

}  // namespace hordewire
