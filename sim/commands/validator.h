#pragma once

#include <map>
#include <optional>
#include <string>

#include "base/result.h"
#include "sim/commands/name_registry.h"
#include "sim/world/world.h"

namespace hordewire {

/// Checks validated commands against a world without touching it. It tracks the names and counts
/// that they would change, so each is checked as if those before it had been applied. Whatever
/// passes can be applied without failing.
class Validator {
 public:
  Validator(const World& world, const NameRegistry& registry);

  /// The fault's field starts with the command's name.
  MaybeFault check(const v1::Command& command);
  /// Starts the count of work again, and stops counting agents that may have gone since.
  void next_batch();

 private:
  MaybeFault dispatch(const v1::Command& command);
  MaybeFault check(const v1::Target& target);
  MaybeFault check(const v1::RemoveTarget& removal);
  MaybeFault check(const v1::Obstacle& obstacle);
  MaybeFault check(const v1::RemoveObstacle& removal);
  MaybeFault check(const v1::Link& patch);
  MaybeFault check(const v1::RemoveLink& removal);
  MaybeFault check(const v1::SetProfile& patch);
  MaybeFault check(const v1::Spawn& spawn);
  MaybeFault check_spawn_but_count(const v1::Spawn& spawn) const;
  MaybeFault check(const v1::Spawner& patch);
  MaybeFault check(const v1::RemoveSpawner& removal);
  MaybeFault check(const v1::Fire& shot);
  MaybeFault check_order(const v1::Order& order) const;
  MaybeFault check(const v1::Despawn& despawn);
  MaybeFault check(const v1::Impulse& impulse);
  MaybeFault check(const v1::Damage& damage);
  MaybeFault check(const v1::UpdateAgents& update);
  MaybeFault check(const v1::Explain& explain);
  MaybeFault check_changes(const auto& update) const;
  MaybeFault check(const v1::Raycast& ray);
  MaybeFault check(const v1::Overlap& overlap);
  MaybeFault check_selector(const v1::Selector& selector, const char* field = "agents");
  MaybeFault check_area(const v1::Area& area) const;

  bool has_target(const std::string& id) const;
  MaybeFault need_target(const std::string& id, const char* field) const;
  const NameRegistry::ProfileEntry* find_profile(const std::string& name) const;
  MaybeFault need_profile(const std::string& name, std::string field) const;
  /// Whether the spawner has a population of its own, if there is such a spawner.
  std::optional<bool> find_spawner(const std::string& id) const;
  const v1::Link* find_link(const std::string& id) const;
  std::optional<ObstacleLoad> load_of(const std::string& obstacle_id) const;
  MaybeFault check_base(const std::string& obstacle_id);
  bool is_a_base(const std::string& obstacle_id) const;
  /// Agents that attack an obstacle have to be found when it changes.
  MaybeFault visit_attackers(const std::string& obstacle_id);
  MaybeFault check_passing_sets() const;
  MaybeFault visit_crowd();

  const World& world_;
  const NameRegistry& registry_;
  std::map<std::string, bool> target_exists_;
  size_t targets_;
  std::map<std::string, std::optional<ObstacleLoad>> obstacle_loads_;
  ObstacleLoad obstacle_load_;
  /// The obstacles that the commands so far make into bases.
  std::set<std::string> bases_;
  /// The profiles that the commands so far make or patch.
  std::map<std::string, NameRegistry::ProfileEntry> patched_profiles_;
  size_t profiles_;
  size_t agents_;
  std::map<std::string, std::optional<bool>> changed_spawners_;
  size_t spawners_;
  size_t projectiles_;
  std::map<std::string, std::optional<v1::Link>> changed_links_;
  size_t link_lanes_;
  size_t hidden_pairs_ = 0;
  size_t visits_ = 0;
  size_t spawned_ = 0;
  size_t rewound_hits_ = 0;
};

}  // namespace hordewire
