#pragma once

#include <map>
#include <optional>
#include <string>

#include "sim/commands/level_validator.h"

namespace hordewire {

/// Checks validated commands against a world without touching it. It tracks the names and counts
/// that they would change, so each is checked as if those before it had been applied. Whatever
/// passes can be applied without failing.
class Validator {
 public:
  Validator(const World& world, const NameRegistry& registry);
  Validator(const Validator&) = delete;
  Validator& operator=(const Validator&) = delete;

  /// The fault's field starts with the command's name.
  MaybeFault check(const v1::Command& command);
  /// Starts the count of work again, and stops counting agents that may have gone since.
  void next_batch();

 private:
  MaybeFault dispatch(const v1::Command& command);
  MaybeFault check(const v1::Target& target);
  MaybeFault check(const v1::RemoveTarget& removal);
  MaybeFault check_obstacle(const auto& edit);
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

  /// Whether the spawner has a population of its own, if there is such a spawner.
  std::optional<bool> find_spawner(const std::string& id) const;
  MaybeFault visit_crowd();

  /// What one request asks of the room, which is limited.
  struct Work {
    size_t hidden_pairs = 0;
    size_t visits = 0;
    size_t spawned = 0;
    size_t rewound_hits = 0;
  };

  const World& world_;
  const NameRegistry& registry_;
  PendingNames names_;
  LevelValidator level_;
  size_t agents_;
  std::map<std::string, std::optional<bool>> changed_spawners_;
  size_t spawners_;
  size_t projectiles_;
  Work work_;
};

}  // namespace hordewire
