// The half of `Simulation` that turns a scene into commands.

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "base/text.h"
#include "proto/schema/patch.h"
#include "proto/schema/validate.h"
#include "sim/commands/scene_review.h"
#include "sim/commands/simulation.h"
#include "sim/commands/validator.h"

namespace hordewire {
namespace {

/// An obstacle with no id is named after its place in the list.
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
  for (int i = 0; i < scene.targets_size(); ++i) {
    *command.mutable_set_target() = scene.targets(i);
    if (auto fault = visit(command, fmt::format("targets[{}]", i))) return fault;
  }
  for (int i = 0; i < scene.obstacles_size(); ++i) {
    v1::Obstacle& obstacle = *command.mutable_set_obstacle() = scene.obstacles(i);
    obstacle.set_id(id_of(obstacle, i));
    if (auto fault = visit(command, fmt::format("obstacles[{}]", i))) return fault;
  }
  for (int i = 0; i < scene.spawns_size(); ++i) {
    *command.mutable_spawn() = scene.spawns(i);
    if (auto fault = visit(command, fmt::format("spawns[{}]", i))) return fault;
  }
  return {};
}

/// Swaps the command's name, with which a checker's fields start, for `path`.
Fault relocate(Fault fault, const std::string& path) {
  fault.field.replace(0, fault.field.find('.'), path);
  return fault;
}

}  // namespace

Result<std::unique_ptr<Simulation>> Simulation::create(const v1::Scene& scene,
                                                       ExecutorOptions executor_options) {
  if (const auto fault = validate(scene)) return *fault;
  const v1::Detail detail = with_defaults(scene.detail());
  const WorldSettings settings{or_default(scene, &v1::Scene::has_tick_hz).tick_hz(),
                               or_default(scene, &v1::Scene::has_seed).seed(),
                               {detail.full_agents(), detail.reduced_agents()}};
  auto simulation = std::make_unique<Simulation>(settings, executor_options);
  if (const auto fault = simulation->set_up(scene)) return *fault;
  if (const auto fault = simulation->load_script(scene)) return *fault;
  simulation->run_script();
  return simulation;
}

MaybeFault Simulation::set_up(const v1::Scene& scene) {
  if (auto fault = check_ids_differ(scene.targets(), "targets")) return fault;
  if (auto fault = check_ids_differ(scene.obstacles(), "obstacles")) return fault;
  if (scene.has_bounds()) {
    world_.level.set_ground({to_vec2(scene.bounds().min()), to_vec2(scene.bounds().max())});
    if (world_.level.ground().empty()) return invalid("bounds.max", "must be at least min");
  }
  // All is checked before anything is built, so that a scene past a limit is refused quickly.
  Validator validator(world_, registry_);
  auto fault = for_each_command(scene, [&](const v1::Command& command, const std::string& path) {
    const MaybeFault found = validator.check(command);
    return found ? relocate(*found, path) : found;
  });
  if (fault) return fault;
  std::vector<size_t> spawn_ends;
  for_each_command(scene, [&](const v1::Command& command, const std::string& path) {
    apply_from_scene(command, path);
    if (command.has_spawn()) spawn_ends.push_back(world_.crowd.size());
    if (command.has_set_profile()) {  // A profile that the scene starts with has not changed.
      registry_.changes.events.clear();
      registry_.event_seq = 0;
    }
    return MaybeFault();
  });
  world_.prepare_navigation();
  std::ranges::move(review_scene(world_, registry_, spawn_ends), std::back_inserter(warnings_));
  return {};
}

MaybeFault Simulation::load_script(const v1::Scene& scene) {
  for (int i = 0; i < scene.script_size(); ++i) {
    const v1::Command& command = scene.script(i);
    if (!field_of(command)) return invalid("", "names no command").within("script", i);
    if (!command.has_tick()) return invalid("tick", "is required").within("script", i);
    if (kind_of(command) != v1::COMMAND_KIND_EDIT) {
      return invalid(name_of(*field_of(command)),
                     "a script holds only commands that change the world")
          .within("script", i);
    }
    script_.push_back({command, static_cast<size_t>(i)});
  }
  std::ranges::stable_sort(script_, {}, [](const ScriptItem& item) { return item.command.tick(); });
  Validator validator(world_, registry_);
  for (const ScriptItem& item : script_) {
    validator.next_batch();
    if (auto fault = validator.check(item.command))
      return fault->within("script", item.place_in_scene);
  }
  std::ranges::reverse(script_);
  return {};
}

void Simulation::run_script() {
  for (; !script_.empty() && script_.back().command.tick() <= world_.tick(); script_.pop_back()) {
    const auto& [command, place] = script_.back();
    const std::string path = fmt::format("script[{}]", place);
    // Clients may since have removed what it names.
    if (const MaybeFault fault = Validator(world_, registry_).check(command)) {
      warnings_.push_back(fault->within(path));
    } else {
      apply_from_scene(command, path);
    }
  }
}

void Simulation::export_script(ReplyAllowance& allowance, v1::Scene& scene) const {
  constexpr size_t kBytesInAPoint = 16;
  for (auto item = script_.rbegin(); item != script_.rend(); ++item) {
    if (!allowance.take(1, item->command.ByteSizeLong() / kBytesInAPoint)) return;
    (*scene.add_script() = item->command).set_tick(item->command.tick() - world_.tick());
  }
}

void Simulation::apply_from_scene(const v1::Command& command, const std::string& path) {
  v1::Outcome outcome;
  ReplyAllowance allowance;
  apply(command, allowance, outcome);
  if (outcome.spawn().shortfall() == 0) return;
  warnings_.push_back(invalid(
      path,
      fmt::format(
          "{} of {} agents found no free ground{}", outcome.spawn().shortfall(),
          command.spawn().count(),
          command.spawn().area().ring().has_around_target() ? " with a route to the target" : "")));
}

}  // namespace hordewire
