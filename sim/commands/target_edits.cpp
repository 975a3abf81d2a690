#include "base/text.h"
#include "proto/schema/patch.h"
#include "sim/commands/convert.h"
#include "sim/commands/edits.h"

namespace hordewire {
namespace {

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

}  // namespace

void set_target(World& world, NameRegistry& registry, const v1::Target& patch) {
  uint16_t index = world.targets().find(patch.id());
  const bool created = index == Targets::kNone;
  if (created) index = world.add_target(patch.id());
  Target& target = world.edit_target(index);
  const double old_radius = target.radius;
  if (created) {
    clear(target, "radius");
    clear(target, "active");
  }
  for (const std::string& field : patch.clear()) clear(target, lower_case(field));
  if (patch.has_position()) target.report(to_vec2(patch.position()), created || patch.teleport());
  if (patch.has_velocity()) target.give_velocity(to_vec2(patch.velocity()));
  if (patch.has_radius()) target.radius = patch.radius();
  if (patch.has_facing_deg()) target.facing_turns = to_turns(patch.facing_deg());
  if (patch.has_user_data()) target.user_data = patch.user_data();
  if (patch.has_active()) target.active = patch.active();
  if (patch.has_idle_timeout()) target.idle_timeout = patch.idle_timeout();
  if (patch.has_path()) {
    target.path = to_path(patch.path());
    target.next_point = 0;
    target.wait_left = 0;
    target.velocity_given &= target.path.points.empty();
  }
  if (created || target.radius != old_radius) registry.changes.targets.insert(index);
}

void move_target(World& world, const v1::MoveTarget& in) {
  const uint16_t index = world.targets().find(in.id());
  // A move from before a teleport is dropped, but still shows that the player is there.
  const Target& target = world.edit_target(index);
  if (in.has_jumps() && in.jumps() != target.jumps % kJumpsModulus) return;

  TargetMove move{to_vec2(in.position())};
  if (in.has_velocity()) move.velocity = to_vec2(in.velocity());
  if (in.has_facing_deg()) move.facing_turns = to_turns(in.facing_deg());
  if (in.has_max_speed()) move.max_speed = in.max_speed();
  world.move_target(index, move);
}

}  // namespace hordewire
