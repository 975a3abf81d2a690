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
  if (field == "team") target.set_team(defaults.team());
  if (field == "obstacle") target.obstacle.clear();
  if (field == "blocked_by_agents") target.blocked_by_agents = false;
  if (field == "sight_distance") target.sight_distance = 0;
  if (field == "mass") target.mass = defaults.mass();
}

/// Returns the hostile bodies that a move could meet, the nearest first.
std::vector<SolidBody> bodies_near(const World& world, LagCompensation& lag_compensation,
                                   const Target& target, Vec2 wanted) {
  constexpr size_t kMostBodies = 512;
  float widest = 0;
  for (size_t i = 0; i < world.profiles().size(); ++i)
    widest = std::max(widest, world.profiles()[i].body.radius);
  std::vector<AgentSample> near;
  lag_compensation.at(world, {}).find(
      {target.position,
       target.position + clamp_length(wanted - target.position, kLongestBlockedMoveM),
       target.radius + widest + kBackingWithinM},
      near);
  std::erase_if(near, [&](const AgentSample& agent) {
    const Profile& profile = world.profiles()[agent.profile];
    return !profile.body.solid || !are_level(agent.position.z, target.anchor.z) ||
           !profile.is_hostile_to(target.team);
  });
  std::ranges::sort(near, {}, [&](const AgentSample& agent) {
    return std::pair(
        length(agent.position - target.position) - world.profiles()[agent.profile].body.radius,
        agent.id);
  });
  std::vector<SolidBody> bodies;
  for (const AgentSample& agent : std::span(near).first(std::min(near.size(), kMostBodies))) {
    const Profile::Body& body = world.profiles()[agent.profile].body;
    bodies.push_back({agent.position, body.radius, body.mass});
  }
  return bodies;
}

}  // namespace

void link_outline(World& world, const NameRegistry& registry, uint16_t target) {
  const auto found = registry.obstacles.find(world.targets()[target].obstacle);
  world.set_outline(target, found == registry.obstacles.end()
                                ? std::nullopt
                                : std::optional(found->second.handle));
}

void set_target(World& world, NameRegistry& registry, const v1::Target& patch) {
  uint16_t index = world.targets().find(patch.id());
  const bool created = index == Targets::kNone;
  if (created) index = world.add_target(patch.id());
  Target& target = world.edit_target(index);
  const double old_radius = target.radius;
  const Tag old_team = target.team;
  if (created) {
    clear(target, "radius");
    clear(target, "active");
  }
  for (const std::string& field : patch.clear()) clear(target, lower_case(field));
  if (patch.has_position() || (created && world.level().floors()))
    place_target(target, world.level(), to_location(patch.position()), created, patch.teleport());
  if (patch.has_velocity()) target.give_velocity(to_vec2(patch.velocity()));
  if (patch.has_radius()) target.radius = patch.radius();
  if (patch.has_facing_deg()) target.facing_turns = to_turns(patch.facing_deg());
  if (patch.has_user_data()) target.user_data = patch.user_data();
  if (patch.has_active()) target.active = patch.active();
  if (patch.has_idle_timeout()) target.idle_timeout = patch.idle_timeout();
  if (patch.has_team()) target.set_team(patch.team());
  if (patch.has_blocked_by_agents()) target.blocked_by_agents = patch.blocked_by_agents();
  if (patch.has_sight_distance()) target.sight_distance = patch.sight_distance();
  if (patch.has_mass()) target.mass = patch.mass();
  if (patch.has_obstacle()) target.obstacle = patch.obstacle();
  if (target.outline || !target.obstacle.empty()) link_outline(world, registry, index);
  if (target.outline && patch.has_obstacle() && !patch.has_position()) {
    const Obstacle& base = world.level().obstacle(*target.outline);
    Location middle{(base.shape.bounds().min + base.shape.bounds().max) * 0.5};
    if (world.level().floors() && base.heights.min > -Rect::kInfinity)
      middle.z = std::min(base.heights.min + kLeastHeadroomM / 2, base.heights.max);
    if (Vec2(middle) != target.position) place_target(target, world.level(), middle, created, true);
  }
  if (patch.has_path()) {
    target.path = world.level().located(to_path(patch.path()), target.anchor.z);
    target.next_point = 0;
    target.wait_left = 0;
    target.velocity_given &= target.path.points.empty();
  }
  if (created || target.radius != old_radius || target.team != old_team)
    registry.changes.targets.insert(index);
}

void move_target(World& world, LagCompensation& lag_compensation, const v1::MoveTarget& in) {
  const uint16_t index = world.targets().find(in.id());
  // A move from before a teleport is dropped, but still shows that the player is there.
  const Target& target = world.edit_target(index);
  if (in.has_jumps() && in.jumps() != target.jumps % kJumpsModulus) return;

  TargetMove move{to_location(in.position())};
  if (in.has_velocity()) move.velocity = to_vec2(in.velocity());
  if (in.has_facing_deg()) move.facing_turns = to_turns(in.facing_deg());
  if (in.has_max_speed()) move.max_speed = in.max_speed();
  if (target.blocked_by_agents)
    move.bodies = bodies_near(world, lag_compensation, target, move.position);
  world.move_target(index, move);
}

}  // namespace hordewire
