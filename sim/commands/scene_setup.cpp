#include "sim/commands/scene_setup.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "base/text.h"
#include "proto/schema/patch.h"
#include "sim/commands/apply.h"
#include "sim/commands/edits.h"
#include "sim/commands/scene_review.h"
#include "sim/commands/sides_review.h"
#include "sim/commands/surface.h"
#include "sim/commands/validator.h"

namespace hordewire {
namespace {

/// An obstacle or a link with no id is named after its place in the list.
std::string id_of(const auto& item, int place) {
  return item.id().empty() ? fmt::format("#{}", place) : item.id();
}

/// In a scene, a second item with one id is a slip and not a patch.
MaybeFault check_ids_differ(const auto& items, const char* list) {
  std::set<std::string> seen;
  for (int i = 0; i < items.size(); ++i) {
    if (seen.insert(id_of(items[i], i)).second) continue;
    return invalid("id", in_quotes(id_of(items[i], i)) + " is used twice").within(list, i);
  }
  return {};
}

/// Calls `visit(command, path)` for what the scene sets up, until one returns a fault.
MaybeFault for_each_command(const v1::Scene& scene, auto visit) {
  v1::Command command;
  std::map<std::string, v1::Profile> profiles(scene.profiles().begin(), scene.profiles().end());
  auto first = profiles.extract(std::string(kDefaultProfile));
  const auto add_profile = [&](std::string_view name, const v1::Profile& profile) {
    command.mutable_set_profile()->set_name(std::string(name));
    command.mutable_set_profile()->set_create(true);
    *command.mutable_set_profile()->mutable_profile() = profile;
    if (name.empty()) return MaybeFault(invalid("profiles", "a profile needs a name"));
    return visit(command, "profiles." + std::string(name));
  };
  if (auto fault = add_profile(kDefaultProfile, first ? first.mapped() : v1::Profile()))
    return fault;
  for (const auto& [name, profile] : profiles) {
    if (auto fault = add_profile(name, profile)) return fault;
  }
  for (int i = 0; i < scene.obstacles_size(); ++i) {
    v1::Obstacle& obstacle = *command.mutable_set_obstacle() = scene.obstacles(i);
    obstacle.set_id(id_of(obstacle, i));
    if (auto fault = visit(command, fmt::format("obstacles[{}]", i))) return fault;
  }
  for (int i = 0; i < scene.links_size(); ++i) {
    v1::Link& link = *command.mutable_set_link() = scene.links(i);
    link.set_id(id_of(link, i));
    if (auto fault = visit(command, fmt::format("links[{}]", i))) return fault;
  }
  for (int i = 0; i < scene.targets_size(); ++i) {
    *command.mutable_set_target() = scene.targets(i);
    if (auto fault = visit(command, fmt::format("targets[{}]", i))) return fault;
  }
  for (int i = 0; i < scene.spawners_size(); ++i) {
    *command.mutable_set_spawner() = scene.spawners(i);
    if (auto fault = visit(command, fmt::format("spawners[{}]", i))) return fault;
  }
  for (int i = 0; i < scene.spawns_size(); ++i) {
    *command.mutable_spawn() = scene.spawns(i);
    if (auto fault = visit(command, fmt::format("spawns[{}]", i))) return fault;
  }
  return {};
}

/// Swaps the command's name, with which a validator's fields start, for `path`.
Fault relocate(Fault fault, const std::string& path) {
  constexpr std::string_view kInAProfile = "set_profile.profile";
  fault.field.replace(
      0, fault.field.starts_with(kInAProfile) ? kInAProfile.size() : fault.field.find('.'), path);
  return fault;
}

}  // namespace

Result<WorldSettings> settings_of(const v1::Scene& scene) {
  const v1::Detail detail = with_defaults(scene.detail());
  WorldSettings settings{or_default(scene, &v1::Scene::has_tick_hz).tick_hz(),
                         or_default(scene, &v1::Scene::has_seed).seed(),
                         {detail.full_agents(), detail.reduced_agents()}};
  if (scene.has_bounds())
    settings.ground = {to_vec2(scene.bounds().min()), to_vec2(scene.bounds().max())};
  settings.agent_strike_events = scene.agent_strike_events();
  settings.stream_error_m = or_default(scene, &v1::Scene::has_stream_error).stream_error();
  if (!scene.has_surface()) return settings;
  Result<Floors> floors = to_floors(scene.surface());
  if (!floors) return floors.fault().within("surface");
  settings.floors = std::make_shared<Floors>(std::move(*floors));
  return settings;
}

MaybeFault set_up_scene(const v1::Scene& scene, World& world, NameRegistry& registry,
                        std::vector<Fault>& warnings) {
  if (auto fault = check_ids_differ(scene.targets(), "targets")) return fault;
  if (auto fault = check_ids_differ(scene.obstacles(), "obstacles")) return fault;
  if (auto fault = check_ids_differ(scene.spawners(), "spawners")) return fault;
  if (auto fault = check_ids_differ(scene.links(), "links")) return fault;
  if (scene.has_surface()) set_surface(registry, scene.surface());
  if (world.settings().ground.empty()) return invalid("bounds.max", "must be at least min");

  // All is checked before anything is built, so that a scene past a limit is refused quickly.
  Validator validator(world, registry);
  auto fault = for_each_command(scene, [&](const v1::Command& command, const std::string& path) {
    const MaybeFault found = validator.check(command);
    return found ? relocate(*found, path) : found;
  });
  if (fault) return fault;
  std::vector<size_t> spawn_ends;
  for_each_command(scene, [&](const v1::Command& command, const std::string& path) {
    apply_scene_edit(world, registry, command, path, warnings);
    if (command.has_spawn()) spawn_ends.push_back(world.crowd().size());
    if (command.has_set_profile()) {  // A profile that the scene starts with has not changed.
      registry.changes.events.clear();
      registry.event_seq = 0;
    }
    return MaybeFault();
  });
  world.prepare_navigation();
  std::ranges::move(review_scene(world, registry, spawn_ends), std::back_inserter(warnings));
  std::ranges::move(review_sides(scene, registry), std::back_inserter(warnings));
  return {};
}

}  // namespace hordewire
