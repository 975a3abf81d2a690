#include "sim/commands/describe.h"

#include "proto/schema/reflect.h"
#include "sim/commands/edits.h"
#include "sim/commands/scene_review.h"

namespace hordewire {
namespace {

static_assert(static_cast<int>(AgentState::kSurrounding) == v1::AGENT_STATE_SURROUNDING);
static_assert(static_cast<int>(AgentState::kCrossing) == v1::AGENT_STATE_CROSSING);
static_assert(static_cast<int>(OffMeshLink::Kind::kTeleport) == v1::LINK_KIND_TELEPORT);

v1::AgentEvent& body_of(v1::Event& event, AgentEvent::Kind kind) {
  switch (kind) {
    case AgentEvent::kStrikeStarted: return *event.mutable_strike_started();
    case AgentEvent::kStrikeLanded: return *event.mutable_strike_landed();
    case AgentEvent::kStrikeCancelled: return *event.mutable_strike_cancelled();
    case AgentEvent::kTargetSeen: return *event.mutable_target_seen();
    case AgentEvent::kTargetLost: break;
    case AgentEvent::kArrived:
    case AgentEvent::kStoppedShort:
      contract_broken("arrivals are told as lists", __FILE__, __LINE__);
  }
  return *event.mutable_target_lost();
}

struct EventCollector {
  void operator()(const NamedAgentEvent& in) const {
    v1::AgentEvent& out = body_of(registry.add_event(tick), in.kind);
    out.set_agent(in.agent);
    out.set_target(in.target_id);
    out.set_victim(in.victim);
    out.set_obstacle(in.obstacle_id);
    describe_spot(level, in.position, *out.mutable_position());
    out.set_user_data(in.user_data);
  }
  void operator()(AgentsSpawned& in) const {
    v1::Spawned& out = *registry.add_event(tick).mutable_spawned();
    if (in.spawner != 0) out.set_spawner(registry.spawner_id(in.spawner));
    list(in, out);
  }
  void operator()(AgentsArrived& in) const {
    v1::Arrived& out = *registry.add_event(tick).mutable_arrived();
    out.set_unreachable(in.unreachable);
    list(in, out);
  }
  void operator()(ZoneCrossing& in) const {
    v1::Event& event = registry.add_event(tick);
    v1::ZoneEvent& out = in.entered ? *event.mutable_zone_entered() : *event.mutable_zone_left();
    out.set_id(in.zone);
    list(in, out);
  }
  void operator()(const ProjectileFired& in) const {
    v1::Fired& out = *registry.add_event(tick).mutable_fired();
    out.set_id(in.id);
    describe_shot(in.shot, *out.mutable_projectile());
    note_way(in.shot, in.shot.origin);
  }
  void operator()(const ProjectileEnd& in) const {
    v1::ProjectileEnded& out = *registry.add_event(tick).mutable_projectile_ended();
    out.set_id(in.projectile.id);
    const Shot& shot = in.projectile.shot;
    shot.origin.z || shot.velocity.z != 0 ? assign(*out.mutable_position(), in.position, true)
                                          : assign(*out.mutable_position(), in.position);
    out.set_cause(static_cast<v1::ProjectileEnd>(in.cause));
    out.mutable_hit()->Add(in.projectile.hit.begin(), in.projectile.hit.end());
    out.mutable_killed()->Add(in.projectile.killed.begin(), in.projectile.killed.end());
    if (in.cause == ProjectileEnd::kWall) out.set_obstacle(registry.obstacle_ids[in.struck]);
    out.set_target(in.target_id);
    out.set_user_data(in.projectile.shot.user_data);
    note_way(in.projectile.shot, in.position);
  }
  void operator()(AgentsRemoved& in) const {
    v1::Despawned& out = *registry.add_event(tick).mutable_despawned();
    in.reason == kKilled ? out.set_killed(true) : out.set_reason(in.reason);
    list(in, out);
  }
  void operator()(const TargetRemoved& in) const {
    registry.changes.targets.erase(in.index);
    registry.changes.removed_target_numbers.push_back(in.number);
  }

  void operator()(const ObstacleDamaged& in) const { note_damage(registry, in, tick); }
  /// Whoever was told that it was fired must hear of its end, even if that comes early.
  void note_way(const Shot& shot, Vec2 reached) const {
    const Vec2 along = unit(shot.velocity);
    double range = length(shot.velocity) * shot.seconds;
    if (const auto wall = range > 0 ? level.cast(shot.after(0), shot.along(), range) : std::nullopt)
      range = wall->distance;
    registry.changes.places[registry.event_seq] = {
        shot.origin, shot.origin + along * std::max(range, length(reached - shot.origin))};
  }
  void list(auto& in, auto& out) const {
    out.mutable_ids()->Add(in.ids.begin(), in.ids.end());
    registry.changes.places[registry.event_seq] = std::move(in.positions);
  }

  const Level& level;
  NameRegistry& registry;
  uint64_t tick;
};

}  // namespace

void describe_agent(const World& world, const NameRegistry& registry, const AgentSample& agent,
                    v1::Agent& out) {
  out.set_id(agent.id);
  describe_spot(world.level(), agent.position, *out.mutable_position());
  assign(*out.mutable_velocity(), agent.velocity);
  out.set_facing_deg(agent.facing_turns * 360);
  out.set_state(static_cast<v1::AgentState>(agent.state));
  out.set_profile(registry.profiles[agent.profile].name);
  out.set_target(world.targets()[agent.target].id);
  out.set_user_data(agent.user_data);
  out.set_health(std::max(world.profiles()[agent.profile].health.max - agent.wounds, 0.F));
  out.set_team(registry.team_of(agent.profile));
}

void describe_path(const Path& path, size_t from, v1::Path& out) {
  out.set_speed(path.speed);
  out.set_loop(path.loop);
  for (size_t i = from; i < path.points.size() + (path.loop ? from : 0); ++i) {
    const Path::Point& point = path.points[i % path.points.size()];
    v1::PathPoint& added = *out.add_points();
    added.set_x(point.position.x);
    added.set_y(point.position.y);
    if (point.position.z) added.set_z(*point.position.z);
    added.set_wait_seconds(point.wait_seconds);
    if (point.facing_turns) added.set_facing_deg(*point.facing_turns * 360);
  }
}

void collect_events(World& world, NameRegistry& registry) {
  for (WorldEvent& event : world.take_events())
    std::visit(EventCollector{world.level(), registry, world.tick()}, event);
}

void describe_profile(const World& world, const NameRegistry& registry, size_t index,
                      v1::ProfileInfo& out) {
  const auto& [name, message, version, original] = registry.profiles[index];
  out.set_number(static_cast<uint32_t>(index));
  out.set_name(name);
  out.set_version(version);
  *out.mutable_profile() = message;
  if (original) *out.mutable_original() = *original;
  for (const Fault& found : review_profile(world, registry, index)) {
    v1::ProfileWarning& warning = *out.add_warnings();
    warning.set_parameter(found.field);
    warning.set_message(found.message);
  }
}

void describe_order(const World& world, const Order& order, v1::Order& out) {
  const Location place = world.level().floors() ? order.place : Location{Vec2(order.place)};
  if (order.kind == Order::kMoveTo) assign(*out.mutable_move_to(), place);
  if (order.kind == Order::kFlee) assign(*out.mutable_flee(), place);
  if (order.kind == Order::kInvestigate) assign(*out.mutable_investigate(), place);
  if (order.kind == Order::kFollow) out.set_follow(world.targets()[order.target].id);
  if (order.seconds > 0) out.set_seconds(order.seconds);
  out.set_fight(order.fights);
}

void describe_shot(const Shot& shot, v1::Fire& out) {
  assign(*out.mutable_origin(), shot.origin);
  assign(*out.mutable_velocity(), shot.velocity, false);
  out.set_radius(shot.radius);
  out.set_damage(shot.damage);
  out.set_pierce(shot.pierce);
  out.set_seconds(shot.seconds);
  out.set_team(shot.team);
  out.set_user_data(shot.user_data);
}

void describe_target(const World& world, const Target& target, v1::Target& out) {
  out.set_id(target.id);
  describe_spot(world.level(), target.feet(), *out.mutable_position());
  assign(*out.mutable_velocity(), target.velocity);
  out.set_radius(static_cast<float>(target.radius));
  out.set_facing_deg(target.facing_turns * 360);
  out.set_user_data(target.user_data);
  out.set_active(target.active);
  if (target.idle_timeout > 0) out.set_idle_timeout(target.idle_timeout);
  if (target.team_name != Target::kDefaultTeam) out.set_team(target.team_name);
  if (target.outline) out.set_obstacle(target.obstacle);
  if (target.blocked_by_agents) out.set_blocked_by_agents(true);
  if (target.sight_distance > 0) out.set_sight_distance(static_cast<float>(target.sight_distance));
  if (target.mass != 1) out.set_mass(static_cast<float>(target.mass));
}

}  // namespace hordewire
