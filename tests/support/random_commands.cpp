#include "tests/support/random_commands.h"

#include <array>

#include "proto/schema/call.h"
#include "proto/schema/reflect.h"
#include "tests/support/scenario.h"

namespace hordewire {
namespace {

constexpr std::array kProfiles{"default", "shambler", "runner", "interceptor", "guard", "boss"};

/// In the bodies, P is a point, N a number from 0 to 3, and K a profile.
constexpr auto kForms = std::to_array<std::pair<const char*, const char*>>({
    {"set_target", R"({"id": "t$N", "position": $P, "active": true})"},
    {"set_target", R"({"id": "t$N", "position": $P, "teleport": true, "user_data": $N})"},
    {"set_target", R"({"id": "t$N", "active": false})"},
    {"set_target",
     R"({"id": "t$N", "path": {"points": [$P, {"x": 9, "y": 9, "facing_deg": 33, "wait_seconds": 0.3}], "speed": 6, "loop": true}})"},
    {"move_target", R"({"id": "t$N", "position": $P, "max_speed": 9})"},
    {"move_target", R"({"id": "t$N", "position": $P, "velocity": [$N, 1]})"},
    {"remove_target", R"({"id": "t3"})"},
    {"set_obstacle",
     R"({"id": "o$N$N", "box": {"center": $P, "size": [12, 1], "angle_deg": 4$N}})"},
    {"set_obstacle",
     R"({"id": "o$N$N", "circle": {"center": $P, "radius": 1.$N}, "blocks_sight": false})"},
    {"set_obstacle", R"({"id": "o$N$N", "wall": {"points": [$P, $P], "thickness": 0.2}})"},
    {"remove_obstacle", R"({"id": "o$N$N"})"},
    {"set_profile",
     R"({"name": "$K", "profile": {"movement": {"max_speed": 3.$N}, "strike": {"enabled": true}}})"},
    {"set_profile",
     R"({"name": "$K", "profile": {"avoid_bounds": {"enabled": true, "bounds_type": "aabb"}, "cohesion": {"enabled": true}}})"},
    {"set_profile",
     R"({"name": "$K", "clear": ["avoid_bounds"], "profile": {"body": {"radius": 0.3$N}}})"},
    {"spawn",
     R"({"profile": "$K", "count": 1$N, "area": {"circle": {"center": $P, "radius": 5}}, "target": "t$N"})"},
    {"spawn",
     R"({"profile": "guard", "positions": [$P], "patrol": {"points": [$P, $P], "loop": true}})"},
    {"despawn", R"({"agents": {"area": {"circle": {"center": $P, "radius": 9}}}, "reason": $N})"},
    {"impulse", R"({"agents": {"profiles": ["$K"]}, "origin": $P, "strength": 7})"},
    {"update_agents",
     R"({"agents": {"profiles": ["$K"]}, "stun_seconds": 0.$N, "speed_scale": 1.$N})"},
    {"update_agents",
     R"({"agents": {"ids": [1$N, 2$N]}, "position": $P, "profile": "$K", "target": "t$N"})"},
    {"set_profile",
     R"({"name": "$K", "profile": {"targeting": {"team": "s$N", "hostile_to": ["s$N", "horde", "players"]}, "health": {"max": 5$N}, "strike": {"enabled": true, "damage": 2$N}}})"},
    {"set_profile",
     R"({"name": "$K", "clear": ["targeting", "health"], "profile": {"body": {"passes_tags": ["g$N"]}}})"},
    {"set_profile",
     R"({"name": "$K", "profile": {"health": {"max": 3$N}, "strike": {"enabled": true, "damage": 9}}})"},
    {"set_obstacle",
     R"({"id": "o$N$N", "box": {"center": $P, "size": [1, 9]}, "health": 2$N, "tags": ["g$N"]})"},
    {"set_target", R"({"id": "t$N", "obstacle": "o$N$N", "clear": ["path"]})"},
    {"set_target",
     R"({"id": "t$N", "team": "s$N", "blocked_by_agents": true, "clear": ["obstacle"]})"},
    {"damage", R"({"amount": 2$N, "agents": {"area": {"circle": {"center": $P, "radius": 9}}}})"},
    {"damage", R"({"amount": 4$N, "ray": {"origin": $P, "direction": [1, $N], "max_hits": 3}})"},
    {"update_agents", R"({"agents": {"teams": ["s$N"]}, "health": 1$N})"},
    {"update_agents",
     R"({"agents": {"profiles": ["$K"]}, "order": {"move_to": $P, "fight": true}})"},
    {"update_agents", R"({"agents": {"ids": [1$N, 2$N, 3$N]}, "order": {"follow": "t$N"}})"},
    {"update_agents",
     R"({"agents": {"area": {"circle": {"center": $P, "radius": 9}}}, "order": {"flee": $P, "seconds": 1.$N}})"},
    {"update_agents",
     R"({"agents": {"profiles": ["$K"]}, "order": {"investigate": $P}, "speed_scale": 2, "speed_seconds": 0.5})"},
    {"update_agents", R"({"agents": {"profiles": ["$K"]}, "order": {}})"},
    {"set_obstacle",
     R"({"id": "o$N$N", "circle": {"center": $P, "radius": 7}, "zone": {"speed_scale": 0.$N, "damage_per_second": 9, "events": true}})"},
    {"set_obstacle",
     R"({"id": "z$N", "box": {"center": $P, "size": [9, 20]}, "zone": {"route_cost": 1$N, "profiles": ["$K"]}})"},
    {"fire", R"({"origin": $P, "velocity": $P, "damage": 2$N, "pierce": 2, "team": "s$N"})"},
    {"set_spawner",
     R"({"id": "s$N", "per_second": 9, "population": 9, "recycle_beyond": 1$N, "spawn": {"hidden": true, "area": {"ring": {"around_target": "t$N", "inner_radius": 4, "outer_radius": 15}}}})"},
    {"set_spawner",
     R"({"id": "s$N", "per_second": 5, "total": 1$N, "spawn": {"profile": "$K", "reachable": true, "positions": [$P, $P], "order": {"move_to": $P}}})"},
    {"set_link", R"({"id": "l$N$N", "from": $P, "to": $P, "seconds": 0.$N, "width": 1.$N})"},
    {"set_link",
     R"({"id": "l$N$N", "from": $P, "to": $P, "kind": "teleport", "both_ways": true, "width": 3})"},
    {"set_link", R"({"id": "l$N$N", "kind": "climb", "profiles": ["$K"], "clear": ["seconds"]})"},
    {"remove_link", R"({"id": "l$N$N"})"},
    {"remove_spawner", R"({"id": "s$N"})"},
    {"damage",
     R"({"amount": 2$N, "at_tick": 1$N$N.5, "agents": {"area": {"circle": {"center": $P, "radius": 9}}}})"},
    {"damage",
     R"({"amount": 3$N, "ray": {"origin": $P, "direction": $P, "radius": 0.$N, "at_tick": 1$N$N, "filter": {"teams": ["s$N", "horde"]}}})"},
    {"set_obstacle",
     R"({"id": "o$N$N", "polygon": {"points": [$P, $P, $P]}, "health": 9, "max_health": 40, "min_z": $N, "max_z": 4})"},
    {"set_obstacle", R"({"id": "o$N$N", "blocks_movement": false, "min_z": $N})"},
    {"set_obstacle",
     R"({"id": "o$N$N", "blocks_movement": true, "visual_box": {"center": $P, "size": [2, 2]}, "clear": ["zone", "health", "max_z"]})"},
    {"update_agents",
     R"({"each": [{"id": 1$N, "order": {"move_to": $P}, "health": 5}, {"id": 2$N, "patrol": {"points": [$P, $P]}}]})"},
    {"update_agents",
     R"({"agents": {"profiles": ["$K"], "states": ["striking", "crossing"]}, "position": $P})"},
    {"despawn",
     R"({"agents": {"area": {"cone": {"origin": $P, "direction": [1, $N], "width_deg": 60, "radius": 9}, "min_z": $N}}})"},
    {"spawn",
     R"({"profile": "$K", "count": 5, "health": 1$N, "spawner": "s$N", "order": {"follow": "t$N"}, "area": {"box": {"center": $P, "size": [6, 6]}}})"},
    {"set_spawner", R"({"id": "s$N", "population": $N, "per_second": 2$N})"},
    {"set_profile",
     R"({"name": "$K", "profile": {"surround": {"standoff": 6}, "targeting": {"range": 2$N}, "strike": {"enabled": true, "reach": 8, "damage": 5}}})"},
    {"set_profile", R"({"name": "p$N", "create": true, "base": "$K"})"},
    {"set_target",
     R"({"id": "t3", "position": $P, "idle_timeout": 1.$N, "mass": 5$N, "sight_distance": 1$N})"},
    {"fire",
     R"({"origin": $P, "velocity": $P, "radius": 0.$N, "seconds": 1.$N, "damage": 9, "user_data": $N})"},
    {"set_link", R"({"id": "l$N$N", "from": $P, "to": $P, "kind": "drop"})"},
    {"raycast", R"({"origin": $P, "direction": $P})"},
    {"overlap", R"({"area": {"circle": {"center": $P, "radius": 9}}, "visible_from": $P})"},
    {"nearest", R"({"position": $P, "count": 3})"},
    {"line_of_sight", R"({"from": $P, "to": $P})"},
    {"explain", R"({"id": 1$N})"},
    {"list_agents", R"({"agents": {"teams": ["s$N"]}})"},
    {"list_orders", "{}"},
    {"list_targets", "{}"},
    {"get_scene", R"({"agents": true})"},
});

}  // namespace

std::string playground(size_t agents) {
  std::string scene = "agent_strike_events = true\nprofiles_from = 'profiles.toml'" +
                      wall_from({-20, -8}, {20, -8}) + wall_from({0, 0}, {0, 25});
  for (int i = 0; i < 4; ++i) {
    scene += target_at({15.0 * i - 22, 5}, fmt::format("t{}", i),
                       "path = {points = [[25, 25], [-25, -25]], speed = 3, loop = true}");
  }
  for (const char* name : kProfiles) {
    scene += horde_in(name == kProfiles.back() ? 1 : agents / 5, {}, 28,
                      fmt::format("profile = '{}'", name));
  }
  return scene + "\n[[script]]\ntick = 50\nspawn = {positions = [[1, 1]]}\n";
}

v1::Request RandomCommands::next() {
  v1::Request request = one();
  while (random_() % 4 == 0) {
    const v1::Request more = one();
    if (kind_of(more.commands(0)) == kind_of(request.commands(0))) request.MergeFrom(more);
  }
  return request;
}

v1::Request RandomCommands::one() {
  const auto [name, form] = kForms[random_() % kForms.size()];
  const auto coordinate = [&] { return static_cast<double>(random_() % 600) / 10 - 30; };
  std::string body;
  for (const char* letter = form; *letter != 0; ++letter) {
    if (*letter != '$') {
      body += *letter;
    } else if (*++letter == 'P') {
      const double x = coordinate();
      body += fmt::format("[{}, {}", x, coordinate());
      body += with_heights && random_() % 2 == 0 ? fmt::format(", {}]", random_() % 7) : "]";
    } else {
      body +=
          *letter == 'N' ? std::to_string(random_() % 4) : kProfiles[random_() % kProfiles.size()];
    }
  }
  Result<v1::Request> request = parse_call(name, body);
  if (!request) throw std::runtime_error(body + ": " + request.fault().text());
  return std::move(*request);
}

}  // namespace hordewire
