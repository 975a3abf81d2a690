#include "tests/support/workloads.h"

#include "tests/support/scenario.h"

namespace hordewire {
namespace {

double siege_radius(size_t agents) {
  return std::sqrt(static_cast<double>(agents) / 0.5 / (kTau / 2));
}

}  // namespace

std::string start_circling(int tick, Vec2 from, const std::string& target) {
  std::string points;
  for (int i = 1; i <= 120; ++i) {
    const Vec2 point = from + direction_at(i / 120.0) * 20 - Vec2{20, 0};
    points += fmt::format("[{}, {}],", point.x, point.y);
  }
  return fmt::format(
      "\n[[script]]\ntick = {}\nset_target = {{id = '{}', path = {{points = [{}], "
      "speed = 3, loop = true}}}}\n",
      tick, target, points);
}

std::string siege(size_t agents, Vec2 center, const std::string& target) {
  return target_at(center, target) + horde_in(agents, center, siege_radius(agents));
}

std::string chase(size_t agents) { return siege(agents) + start_circling(kChaseStartTick); }

std::string jams(size_t agents) {
  const double radius = siege_radius(agents) * 0.7;
  return profile("surround.standoff = 6", "archer") + profile("body.radius = 1.5", "boss") +
         profile("movement = {max_speed = 9, acceleration = 5}", "rider") +
         target_at({18, 0}, "a") + target_at({20, 3}, "b") + target_at({-60, 0}, "west") +
         box_at({0, 102.5}, {8, 200}) + box_at({0, -102.5}, {8, 200}) +
         "[[obstacles]]\nwall.points = [[15, 1], [15, 9], [32, 9], [32, -9], [15, -9], [15, -1]]" +
         horde_in(agents, {-4 - radius, 0}, radius) +
         horde_in(12, {8, 0}, 3, "profile = 'archer'") +
         horde_in(agents, {9, 10 + radius}, radius, "target = 'west'") +
         agent_at({12, 0}, "profile = 'boss'") + horde_in(40, {20, 0}, 4) +
         horde_in(5, {-30, 20}, 3, "profile = 'rider'");
}

std::string every_behavior(size_t agents) {
  const double radius = siege_radius(agents);
  std::string scene = "profiles_from = 'profiles.toml'" + target_at({}) + start_circling(0);
  for (const auto& [name, more] : std::vector<std::pair<const char*, const char*>>{
           {"shambler", ""},
           {"runner", "approach.trail_distance = 1.5"},
           {"interceptor", "surround.adaptive = false"},
           {"guard", "avoid_bounds = {enabled = true, bounds_type = 'aabb'}"},
           {"circler", "orbit.enabled = true\navoid_bounds.enabled = true"}}) {
    const char* patrol =
        name == std::string("guard") ? "patrol = {points = [[-9000, 0], [9000, 0]]}" : "";
    scene += profile(fmt::format("routing.enabled = false\n{}", more), name) +
             horde_in(agents / 5, {}, radius, fmt::format("profile = '{}'\n{}", name, patrol));
  }
  for (size_t i = 0; i < agents / 100; ++i) {
    const Vec2 at = direction_at(noise(5, i, 0)) * (radius * std::sqrt(noise(5, i, 1)));
    const double size = 1 + 3 * noise(5, i, 2);
    scene +=
        i % 2 == 0
            ? fmt::format("\n[[obstacles]]\ncircle = {{center = [{}, {}], radius = {}}}", at.x,
                          at.y, size / 2)
            : fmt::format(
                  "\n[[obstacles]]\nbox = {{center = [{}, {}], size = [{}, 2], angle_deg = {}}}",
                  at.x, at.y, size, i % 180);
  }
  return scene + "\n";
}

std::string siege_with_bosses(size_t agents) {
  return siege(agents) + profile("body = {radius = 2, mass = 50}", "boss") +
         horde_in(8, {}, siege_radius(agents), "profile = 'boss'");
}

std::string far_hordes(size_t agents) {
  std::string scene;
  for (const double y : {-15'000, 0, 15'000}) {
    for (const double x : {-15'000, 0, 15'000}) {
      if (x == 0 && y == 0) continue;
      const std::string target = fmt::format("p{},{}", x, y);
      scene += siege(agents / 8, {x, y}, target) + start_circling(kChaseStartTick, {x, y}, target);
    }
  }
  return scene;
}

std::string pile(size_t agents) { return target_at({}) + horde_in(agents, {}, 0); }

std::string stirred_sleepers(size_t agents) {
  return profile("approach.enabled = false") + profile("body = {radius = 2, mass = 50}", "boss") +
         horde_in(agents, {}, siege_radius(agents)) + box_at({5, 0}, {1, 20}) + target_at({-9, 9}) +
         agent_at({20, 0}, "profile = 'boss'") + R"(
    [[script]]
    tick = 70
    impulse = {agents.area.circle = {center = [0, -15], radius = 3}, origin = [0, -16], strength = 9}
    [[script]]
    tick = 90
    despawn.agents.area.circle = {center = [-20, 0], radius = 4}
    [[script]]
    tick = 110
    set_obstacle = {id = "post", circle = {center = [0, 20], radius = 2}}
  )";
}

std::string two_sides(double health, double damage) {
  std::string toml;
  for (const auto& [side, enemy] : {std::pair("blue", "red"), {"red", "blue"}}) {
    toml +=
        profile(fmt::format("targeting = {{team = '{}', hostile_to = ['{}']}}\nhealth.max = {}\n"
                            "strike = {{enabled = true, damage = {}}}",
                            side, enemy, health, damage),
                side);
  }
  return toml;
}

std::string army(const std::string& side, size_t agents, double front_x, double width) {
  const double depth = static_cast<double>(agents) / 0.5 / width;
  return fmt::format(
      "\n[[spawns]]\nprofile = '{}'\ncount = {}\narea.box = {{center = [{}, 0], size = [{}, "
      "{}]}}\n",
      side, agents, front_x + std::copysign(depth / 2, front_x), depth, width);
}

std::string battle(size_t agents) {
  const double width = std::sqrt(5.0 * static_cast<double>(agents));
  return two_sides() + army("blue", agents / 2, -5, width) + army("red", agents / 2, 5, width);
}

std::string brawl(size_t agents) {
  return two_sides(1e6) + horde_in(agents / 2, {}, siege_radius(agents), "profile = 'blue'") +
         horde_in(agents / 2, {}, siege_radius(agents), "profile = 'red'");
}

}  // namespace hordewire
