#include "tests/support/twin.h"

namespace hordewire {
namespace {

Body seen_from(const Twin& twin, Body body) {
  body.velocity = twin.to_scene(body.position + body.velocity) - twin.to_scene(body.position);
  body.position = twin.to_scene(body.position);
  body.radius /= twin.size;
  return body;
}

}  // namespace

Vec2 Twin::to_world(Vec2 point) const {
  return shift + rotate({point.x, mirrored ? -point.y : point.y}, direction_at(turns)) * size;
}

Vec2 Twin::to_scene(Vec2 point) const {
  const Vec2 back = rotate(point - shift, direction_at(-turns)) * (1 / size);
  return {back.x, mirrored ? -back.y : back.y};
}

std::string Twin::point(Vec2 at) const {
  return fmt::format("[{}, {}]", to_world(at).x, to_world(at).y);
}

std::string Twin::start(const std::vector<Kind>& kinds) const {
  std::string toml = fmt::format("tick_hz = {}\n", tick_hz);
  for (const Kind& kind : kinds) {
    toml += profile(fmt::format("body = {{radius = {}, mass = {}}}\n"
                                "movement = {{max_speed = {}, acceleration = {}}}\n"
                                "surround = {{standoff = {}, width = {}}}\n"
                                "strike = {{enabled = {}, reach = {}}}\n{}",
                                kind.radius * size, kind.mass, kind.speed * size,
                                kind.acceleration * size, kind.standoff * size, kind.width * size,
                                kind.reach > 0, kind.reach * size, kind.more),
                    kind.name);
  }
  return toml;
}

std::string Twin::target(Vec2 at, std::string_view id) const {
  return target_at(to_world(at), id, fmt::format("radius = {}", 0.5 * size));
}

std::string Twin::agent(Vec2 at, std::string_view more) const {
  return agent_at(to_world(at), more);
}

std::string Twin::horde(size_t count, Vec2 centre, double radius, std::string_view more) const {
  return horde_in(count, to_world(centre), radius * size, more);
}

std::string Twin::ring(size_t count, double inner, double outer, std::string_view more) const {
  return fmt::format(
      "\n[[spawns]]\ncount = {}\n"
      "area.ring = {{around_target = 'p', inner_radius = {}, outer_radius = {}}}\n{}\n",
      count, inner * size, outer * size, more);
}

std::string Twin::box(Vec2 centre, Vec2 sides, std::string_view more) const {
  return fmt::format(
      "\n[[obstacles]]\nbox = {{center = {}, size = [{}, {}], angle_deg = {}}}\n{}\n",
      point(centre), sides.x * size, sides.y * size, 360 * turns, more);
}

std::string Twin::wall(const std::vector<Vec2>& points, double thickness) const {
  std::string list;
  for (const Vec2 at : points) list += point(at) + ",";
  return fmt::format("\n[[obstacles]]\nwall = {{points = [{}], thickness = {}}}\n", list,
                     thickness * size);
}

Bodies Twin::bodies(const Scenario& scenario) const {
  Bodies all = scenario.bodies();
  for (Body& body : all) body = seen_from(*this, body);
  return all;
}

Body Twin::body(const Scenario& scenario, uint32_t id) const {
  return seen_from(*this, scenario.body(id));
}

}  // namespace hordewire
