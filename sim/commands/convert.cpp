#include "sim/commands/convert.h"

#include "proto/schema/patch.h"

namespace hordewire {
namespace {

static_assert(static_cast<int>(AgentState::kSurrounding) == v1::AGENT_STATE_SURROUNDING);
static_assert(static_cast<int>(AgentState::kUnreachable) == v1::AGENT_STATE_UNREACHABLE);

std::vector<Vec2> to_points(const google::protobuf::RepeatedPtrField<v1::Vec2>& points) {
  std::vector<Vec2> result(points.size());
  std::ranges::transform(points, result.begin(), to_vec2);
  return result;
}

Profile::Surround to_surround(const v1::Surround& in) {
  if (!in.enabled()) return {};
  return {.enabled = true,
          .standoff = in.standoff(),
          .width = in.width(),
          .adaptive = in.adaptive(),
          .near_band = in.near_band(),
          .stickiness = in.stickiness(),
          .reassign_threshold = in.reassign_threshold(),
          .drift_weight = in.drift_weight()};
}

void convert_senses(const v1::Profile& message, Profile& out) {
  if (const v1::OutOfSight& in = message.out_of_sight(); in.enabled() && out.approach.enabled) {
    out.out_of_sight = {true,
                        in.sight_distance(),
                        in.follow_weight(),
                        in.keep_moving(),
                        in.memory_time(),
                        in.follow_radius(),
                        in.neighbor_samples()};
  }
  if (const v1::LineOfSight& in = message.line_of_sight(); in.enabled()) {
    out.line_of_sight = {true,
                         in.max_distance(),
                         to_tags(in.obstacle_tags()),
                         direction_at(in.fov_deg() / 720.0).x,
                         in.memory_time(),
                         in.interval()};
  }
  if (const v1::AvoidBounds& in = message.avoid_bounds(); in.enabled()) {
    out.avoid_bounds = {true,
                        in.angle_deg(),
                        in.offset(),
                        in.range(),
                        static_cast<BoundsType>(in.bounds_type()),
                        to_tags(in.obstacle_tags())};
  }
}

void convert_tactics(const v1::Profile& message, Profile& out) {
  if (message.idle().action() == v1::IDLE_ACTION_WANDER) out.idle = {true, message.idle().speed()};
  if (const v1::Prediction& in = message.prediction(); in.enabled()) {
    out.prediction = {true, in.weight(), in.look_ahead_time(), in.max_look_ahead_distance(),
                      in.distance_factor()};
  }
  if (const v1::Cohesion& in = message.cohesion(); in.enabled())
    out.cohesion = {true, in.weight(), in.radius()};
  if (const v1::Orbit& in = message.orbit(); in.enabled()) {
    constexpr std::array<float, v1::OrbitDirection_ARRAYSIZE> kSigns{1, -1, 0};
    out.orbit = {true, in.weight(), in.radius(), kSigns[in.direction()]};
  }
  if (const v1::Strike& in = message.strike(); in.enabled()) {
    out.strike = {true,          in.reach(),         in.windup(),    in.recovery(),
                  in.cooldown(), in.max_attackers(), in.move_scale()};
  }
}

v1::AgentEvent& body_of(v1::Event& event, AgentEvent::Kind kind) {
  switch (kind) {
    case AgentEvent::kStrikeStarted: return *event.mutable_strike_started();
    case AgentEvent::kStrikeLanded: return *event.mutable_strike_landed();
    case AgentEvent::kStrikeCancelled: return *event.mutable_strike_cancelled();
    case AgentEvent::kTargetSeen: return *event.mutable_target_seen();
    case AgentEvent::kTargetLost: break;
  }
  return *event.mutable_target_lost();
}

}  // namespace

Profile to_profile(const v1::Profile& message) {
  Profile out{};
  const v1::Body& body = message.body();
  out.body = {body.radius(), body.mass(), body.solid()};
  const v1::Movement& movement = message.movement();
  out.movement = {movement.max_speed(), movement.acceleration(), movement.turn_speed_deg(),
                  movement.speed_variation()};
  if (const v1::Approach& in = message.approach(); in.enabled()) {
    out.approach = {true, in.weight(), in.arrival_distance(), in.trail_distance()};
  }
  out.surround = to_surround(message.surround());
  out.routing = {message.routing().enabled()};
  if (const v1::PersonalSpace& in = message.personal_space(); in.enabled()) {
    out.personal_space = {in.weight(), in.distance()};
  }
  convert_senses(message, out);
  convert_tactics(message, out);
  return out;
}

Tags to_tags(const google::protobuf::RepeatedPtrField<std::string>& names) {
  Tags tags;
  for (const std::string& name : names) tags.add(name);
  return tags;
}

Shape to_shape(const v1::Box& box) {
  return Shape::box(to_vec2(box.center()), to_vec2(box.size()), to_turns(box.angle_deg()));
}

Shape to_shape(const v1::Obstacle& message) {
  if (message.has_box()) return to_shape(message.box());
  if (message.has_circle()) {
    return Shape::circle(to_vec2(message.circle().center()), message.circle().radius());
  }
  if (message.has_wall()) {
    const v1::Wall wall = with_defaults(message.wall());
    return Shape::wall(to_points(wall.points()), wall.thickness());
  }
  std::vector<std::vector<Vec2>> rings{to_points(message.polygon().points())};
  for (const v1::Outline& hole : message.polygon().holes())
    rings.push_back(to_points(hole.points()));
  return Shape::polygon(rings);
}

Path to_path(const v1::Path& message) {
  Path path{.speed = with_defaults(message).speed(), .loop = message.loop()};
  for (const v1::PathPoint& point : message.points()) {
    path.points.push_back({{point.x(), point.y()}, point.wait_seconds()});
    if (point.has_facing_deg()) path.points.back().facing_turns = to_turns(point.facing_deg());
  }
  return path;
}

Area to_area(const v1::Area& message, const Targets& targets) {
  if (message.has_box()) {
    const v1::Box& box = message.box();
    return Area::box(to_vec2(box.center()), to_vec2(box.size()), to_turns(box.angle_deg()));
  }
  if (message.has_cone()) {
    const v1::Cone& cone = message.cone();
    return Area::cone(to_vec2(cone.origin()), to_vec2(cone.direction()), cone.width_deg() / 360,
                      cone.radius());
  }
  if (message.has_circle()) {
    return Area::ring(to_vec2(message.circle().center()), 0, message.circle().radius());
  }
  const v1::Ring& ring = message.ring();
  const Vec2 center = ring.has_around_target()
                          ? targets[targets.find(ring.around_target())].position
                          : to_vec2(ring.center());
  return Area::ring(center, ring.inner_radius(), ring.outer_radius());
}

void describe_agent(const World& world, const Catalog& catalog, const Sighting& agent,
                    v1::Agent& out) {
  out.set_id(agent.id);
  assign(*out.mutable_position(), agent.position);
  assign(*out.mutable_velocity(), agent.velocity);
  out.set_facing_deg(agent.facing_turns * 360);
  out.set_state(static_cast<v1::AgentState>(agent.state));
  out.set_profile(catalog.profiles[agent.profile].name);
  out.set_target(world.targets[agent.target].id);
  out.set_user_data(agent.user_data);
}

void describe_path(const Path& path, size_t from, v1::Path& out) {
  out.set_speed(path.speed);
  out.set_loop(path.loop);
  for (size_t i = from; i < path.points.size() + (path.loop ? from : 0); ++i) {
    const Path::Point& point = path.points[i % path.points.size()];
    v1::PathPoint& added = *out.add_points();
    added.set_x(point.position.x);
    added.set_y(point.position.y);
    added.set_wait_seconds(point.wait_seconds);
    if (point.facing_turns) added.set_facing_deg(*point.facing_turns * 360);
  }
}

void collect_events(World& world, Catalog& catalog) {
  for (const AgentEvent& noted : std::exchange(world.events, {})) {
    v1::AgentEvent& out = body_of(catalog.add_event(world.tick()), noted.kind);
    out.set_agent(noted.agent);
    out.set_target(world.targets[noted.target].id);
    assign(*out.mutable_position(), noted.position);
    out.set_user_data(noted.user_data);
  }
}

void describe_target(const Target& target, v1::Target& out) {
  out.set_id(target.id);
  assign(*out.mutable_position(), target.position);
  assign(*out.mutable_velocity(), target.velocity);
  out.set_radius(static_cast<float>(target.radius));
  out.set_facing_deg(target.facing_turns * 360);
  out.set_user_data(target.user_data);
  out.set_active(target.active);
}

}  // namespace hordewire
