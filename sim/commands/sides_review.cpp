#include "sim/commands/sides_review.h"

#include <fmt/format.h>

#include <set>

#include "base/text.h"
#include "sim/state/targets.h"

namespace hordewire {
namespace {

/// What a scene has, at its start or later in its script.
struct Sides {
  Sides(const v1::Scene& scene, const NameRegistry& registry) {
    for (const auto& entry : registry.profiles) add(entry.message);
    for (const v1::Target& target : scene.targets()) teams.insert(target.team());
    for (const v1::Obstacle& obstacle : scene.obstacles()) add(obstacle);
    for (const v1::Command& command : scene.script()) {
      add(command.set_profile().profile());
      teams.insert(command.set_target().team());
      add(command.set_obstacle());
    }
  }
  void add(const v1::Obstacle& obstacle) {
    has_breakables |= obstacle.health() > 0;
    has_screens |= obstacle.shape_case() != v1::Obstacle::SHAPE_NOT_SET &&
                   (obstacle.has_blocks_sight() ? obstacle.blocks_sight() : !obstacle.has_zone());
    tags.insert(obstacle.tags().begin(), obstacle.tags().end());
  }
  void add(const v1::Profile& profile) {
    teams.insert(profile.targeting().team());
    if (profile.health().max() > 0) mortal_teams.insert(profile.targeting().team());
  }

  std::set<std::string> teams{"", std::string(Target::kDefaultTeam)};
  std::set<std::string> mortal_teams;
  std::set<std::string> tags;
  bool has_breakables = false;
  bool has_screens = false;
};

}  // namespace

std::vector<Fault> review_sides(const v1::Scene& scene, const NameRegistry& registry) {
  const Sides sides(scene, registry);
  const std::vector<std::string> names(std::next(sides.teams.begin()), sides.teams.end());
  std::vector<Fault> warnings;
  for (const auto& entry : registry.profiles) {
    const auto warn = [&](const std::string& field, std::string message) {
      warnings.push_back(
          invalid(fmt::format("profiles.{}.{}", entry.name, field), std::move(message)));
    };
    const v1::Targeting& targeting = entry.message.targeting();
    bool can_hurt = sides.has_breakables;
    bool fights = false;
    for (int i = 0; i < targeting.hostile_to_size(); ++i) {
      const std::string& team = targeting.hostile_to(i);
      const std::string field = fmt::format("targeting.hostile_to[{}]", i);
      if (!sides.teams.contains(team))
        warn(field,
             "no profile or target is of the team " + in_quotes(team) + suggestion(team, names));
      const auto is_of_it = [&](const v1::Target& target) { return target.team() == team; };
      if (team == targeting.team() && std::ranges::none_of(scene.targets(), is_of_it))
        warn(field, "is its own team, whose agents never fight each other");
      can_hurt |= sides.mortal_teams.contains(team);
      fights |= std::ranges::any_of(registry.profiles, [&](const auto& other) {
        return other.message.targeting().team() == team;
      });
    }
    for (int i = 0; const std::string& tag : entry.message.body().passes_tags()) {
      const std::string field = fmt::format("body.passes_tags[{}]", i++);
      if (!sides.tags.contains(tag))
        warn(field, "no obstacle has the tag " + in_quotes(tag) +
                        suggestion(tag, std::vector(sides.tags.begin(), sides.tags.end())));
    }
    const v1::Strike& strike = entry.message.strike();
    if (strike.damage() > 0 && !strike.enabled()) {
      warn("strike.damage", "does nothing while strike is off");
    } else if (strike.damage() > 0 && !can_hurt) {
      warn("strike.damage",
           "has no health to take: no enemy has health.max and no obstacle has health, and a "
           "target's health is the backend's to keep");
    }
    if (fights && entry.message.approach().enabled() && !strike.enabled() &&
        entry.message.surround().standoff() + entry.message.body().radius() > targeting.range())
      warn("targeting.range",
           "is less than the standoff, so agents let go of an enemy before they are in place");
  }
  for (int i = 0; i < scene.obstacles_size() && sides.mortal_teams.empty(); ++i) {
    if (scene.obstacles(i).zone().damage_per_second() == 0) continue;
    warnings.push_back(
        invalid("zone.damage_per_second", "has no health to take: no profile has health.max")
            .within("obstacles", i));
    break;
  }
  const auto is_nearsighted = [](const v1::Target& target) { return target.sight_distance() > 0; };
  const bool can_hide = sides.has_screens || scene.has_surface() || scene.targets().empty() ||
                        std::ranges::any_of(scene.targets(), is_nearsighted);
  for (int i = 0; i < scene.spawners_size() && !can_hide; ++i) {
    const v1::Spawner& spawner = scene.spawners(i);
    if (spawner.spawn().hidden() || spawner.recycle_beyond() > 0)
      warnings.push_back(invalid(spawner.spawn().hidden() ? "spawn.hidden" : "recycle_beyond",
                                 "needs ground that is out of sight, and nothing blocks sight; "
                                 "give the targets a sight_distance")
                             .within("spawners", i));
  }
  for (int i = 0; i < scene.script_size(); ++i) {
    for (const v1::Selector* selector :
         {&scene.script(i).damage().agents(), &scene.script(i).update_agents().agents(),
          &scene.script(i).despawn().agents(), &scene.script(i).impulse().agents()}) {
      for (const std::string& team : selector->teams()) {
        if (!sides.teams.contains(team))
          warnings.push_back(invalid("", "selects the team " + in_quotes(team) +
                                             ", which no profile is of" + suggestion(team, names))
                                 .within("script", i));
      }
    }
    if (scene.script(i).has_damage() && sides.mortal_teams.empty())
      warnings.push_back(invalid("damage", "has no health to take: no profile has health.max")
                             .within("script", i));
  }
  return warnings;
}

}  // namespace hordewire
