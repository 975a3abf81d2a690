#include "sim/commands/convert.h"

#include "proto/schema/patch.h"

namespace hordewire {
namespace {

std::vector<Vec2> to_points(const google::protobuf::RepeatedPtrField<v1::Vec2>& points) {
  std::vector<Vec2> result(points.size());
  std::ranges::transform(points, result.begin(), to_vec2);
  return result;
}

std::bitset<kMaxProfiles> to_profiles(const google::protobuf::RepeatedPtrField<std::string>& names,
                                      const NameRegistry& registry) {
  std::bitset<kMaxProfiles> profiles;
  for (const std::string& name : names) profiles.set(registry.find_profile(name).value());
  return names.empty() ? profiles.set() : profiles;
}

/// `for_each_point(visit)` shows the points of the shape.
HeightRange to_heights(const auto& message, auto for_each_point) {
  HeightRange given;
  if (message.has_min_z()) given.min = message.min_z();
  if (message.has_max_z()) given.max = message.max_z();
  HeightRange of_points{Rect::kInfinity, -Rect::kInfinity};
  for_each_point([&](const v1::Vec2& point) {
    if (point.has_z())
      of_points = {std::min(of_points.min, point.z() - kLeastHeadroomM),
                   std::max(of_points.max, point.z() + kLeastHeadroomM)};
  });
  return given.is_limited() || of_points.min > of_points.max ? given : of_points;
}

Area plan_of(const v1::Area& message, const Targets& targets) {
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

}  // namespace

HeightRange heights_of(const v1::Obstacle& message) {
  return to_heights(message, [&](auto visit) {
    visit(message.box().center());
    visit(message.circle().center());
    std::ranges::for_each(message.wall().points(), visit);
    std::ranges::for_each(message.polygon().points(), visit);
  });
}

OffMeshLink to_link(const v1::Link& message, const NameRegistry& registry) {
  return {message.id(),
          to_location(message.from()),
          to_location(message.to()),
          message.has_seconds() ? std::optional(message.seconds()) : std::nullopt,
          message.both_ways(),
          message.width(),
          static_cast<OffMeshLink::Kind>(message.kind()),
          to_profiles(message.profiles(), registry)};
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
  HORDEWIRE_REQUIRE(message.shape_case() != v1::Obstacle::SHAPE_NOT_SET);
  if (message.has_box()) return to_shape(message.box());
  if (message.has_circle()) {
    return Shape::circle(to_vec2(message.circle().center()), message.circle().radius());
  }
  if (message.has_wall()) {
    const v1::Wall& wall = message.wall();
    return Shape::wall(to_points(wall.points()),
                       or_default(wall, &v1::Wall::has_thickness).thickness());
  }
  std::vector<std::vector<Vec2>> rings{to_points(message.polygon().points())};
  for (const v1::Outline& hole : message.polygon().holes())
    rings.push_back(to_points(hole.points()));
  return Shape::polygon(rings);
}

Path to_path(const v1::Path& message) {
  Path path{.speed = or_default(message, &v1::Path::has_speed).speed(), .loop = message.loop()};
  for (const v1::PathPoint& point : message.points()) {
    path.points.push_back({to_location(point), point.wait_seconds()});
    if (point.has_facing_deg()) path.points.back().facing_turns = to_turns(point.facing_deg());
  }
  return path;
}

Area to_area(const v1::Area& message, const Targets& targets) {
  Area area = plan_of(message, targets);
  area.heights = to_heights(message, [&](auto visit) {
    for (const v1::Vec2* point : {&message.box().center(), &message.circle().center(),
                                  &message.ring().center(), &message.cone().origin()})
      visit(*point);
  });
  return area;
}

AgentFilter to_filter(const World& world, const NameRegistry& registry,
                      const v1::Selector& selector) {
  AgentFilter filter{.target = world.targets().find(selector.target())};
  if (!selector.ids().empty() || selector.ByteSizeLong() == 0)
    std::ranges::sort(filter.ids.emplace(selector.ids().begin(), selector.ids().end()));
  filter.profiles = to_profiles(selector.profiles(), registry);
  for (size_t i = 0; !selector.teams().empty() && i < registry.profiles.size(); ++i) {
    if (std::ranges::count(selector.teams(), registry.team_of(i)) == 0) filter.profiles.reset(i);
  }
  if (!selector.states().empty()) filter.states.reset();
  for (const int state : selector.states()) filter.states.set(state);
  if (selector.has_area()) filter.area = to_area(selector.area(), world.targets());
  return filter;
}

Ray to_ray(const v1::Raycast& message, const Level& level) {
  // One that points straight up or down is tilted by a hair, so that it has a way on the plane.
  constexpr double kSteepest = 1e6;
  const Spot way = to_spot(message.direction());
  const bool is_upright = std::abs(way.z) > kSteepest * length(way);
  Ray ray{level.eye_at(to_location(message.origin())),
          is_upright ? Spot{{1, 0}, std::copysign(kSteepest, way.z)}
                     : Spot{unit(way), way.z / length(way)}};
  ray.max_distance =
      or_default(message, &v1::Raycast::has_max_distance).max_distance() / ray.stretch();
  ray.radius = message.radius();
  ray.max_hits = or_default(message, &v1::Raycast::has_max_hits).max_hits();
  return ray;
}

Order to_order(const v1::Order& message, const Targets& targets) {
  Order order{.seconds = message.seconds(), .fights = message.fight()};
  const auto at = [&](Order::Kind kind, const v1::Vec2& place) {
    order.kind = kind;
    order.place = to_location(place);
  };
  if (message.has_move_to()) at(Order::kMoveTo, message.move_to());
  if (message.has_flee()) at(Order::kFlee, message.flee());
  if (message.has_investigate()) at(Order::kInvestigate, message.investigate());
  if (message.has_follow()) {
    order.kind = Order::kFollow;
    order.target = targets.find(message.follow());
  }
  return order;
}

Zone to_zone(const v1::Zone& message, const NameRegistry& registry) {
  Zone zone{.speed_scale = or_default(message, &v1::Zone::has_speed_scale).speed_scale(),
            .damage_per_second = message.damage_per_second(),
            .has_events = message.events()};
  const double cost = message.has_route_cost() ? message.route_cost()
                                               : 1 / std::max<double>(zone.speed_scale, 0.01);
  zone.route_cost = static_cast<uint8_t>(
      std::clamp<long>(std::lround(cost * Zone::kOpenCost), Zone::kOpenCost, Zone::kMostCost));
  zone.profiles = to_profiles(message.profiles(), registry);
  return zone;
}

Shot to_shot(const v1::Fire& message) {
  const v1::Fire whole = with_defaults(message);
  return {to_location(whole.origin()),
          to_spot(whole.velocity()),
          whole.radius(),
          whole.damage(),
          whole.pierce(),
          whole.seconds(),
          whole.team(),
          whole.user_data()};
}

SpawnRequest to_spawn_request(const World& world, const NameRegistry& registry,
                              const v1::Spawn& spawn) {
  SpawnRequest request{.profile = registry.find_profile(spawn.profile()).value(),
                       .target = world.targets().find(spawn.target()),
                       .user_data = spawn.user_data(),
                       .facing_turns = to_turns(spawn.facing_deg()),
                       .patrol = to_path(spawn.patrol()),
                       .order = to_order(spawn.order(), world.targets()),
                       .count = spawn.count(),
                       .reachable = spawn.reachable(),
                       .hidden = spawn.hidden()};
  if (spawn.has_health()) request.health = spawn.health();
  for (const v1::Vec2& position : spawn.positions())
    request.positions.push_back(to_location(position));
  if (spawn.has_area()) request.area = to_area(spawn.area(), world.targets());
  if (const v1::Ring& ring = spawn.area().ring(); ring.has_around_target())
    request.needs_route = world.targets()[world.targets().find(ring.around_target())].spot();
  return request;
}

}  // namespace hordewire
