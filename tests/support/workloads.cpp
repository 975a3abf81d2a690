#include "tests/support/workloads.h"

#include "tests/support/scenario.h"

namespace hordewire {
namespace {

double siege_radius(size_t agents) {
  return std::sqrt(static_cast<double>(agents) / 0.5 / (kTau / 2));
}

std::string start_circling(int tick) {
  std::string points;
  for (int i = 1; i <= 120; ++i) {
    const Vec2 point = direction_at(i / 120.0) * 20 - Vec2{20, 0};
    points += fmt::format("[{}, {}],", point.x, point.y);
  }
  return fmt::format(
      "[[script]]\ntick = {}\nset_target = {{id = 'p', path = {{points = [{}], "
      "speed = 3, loop = true}}}}\n",
      tick, points);
}

}  // namespace

std::string siege(size_t agents, Vec2 center, const std::string& target) {
  return target_at(center, target) + horde_in(agents, center, siege_radius(agents));
}

std::string chase(size_t agents) { return siege(agents) + start_circling(kChaseStartTick); }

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
      if (x != 0 || y != 0) scene += siege(agents / 8, {x, y}, fmt::format("p{},{}", x, y));
    }
  }
  return scene;
}

std::string pile(size_t agents) { return target_at({}) + horde_in(agents, {}, 0); }

}  // namespace hordewire
