#pragma once

#include "sim/commands/pending_names.h"

namespace hordewire {

/// The part of validation that follows obstacles, bases and links through a batch.
class LevelValidator {
 public:
  LevelValidator(const World& world, const NameRegistry& registry, const PendingNames& names);

  MaybeFault check(const v1::Obstacle& obstacle);
  MaybeFault check(const v1::RemoveObstacle& removal);
  MaybeFault check(const v1::Link& patch);
  MaybeFault check(const v1::RemoveLink& removal);
  /// Checks an obstacle that a target names as its outline. An empty id names none.
  MaybeFault check_base(const std::string& obstacle_id);
  bool may_be_attacked(const std::string& obstacle_id) const;

 private:
  const v1::Link* find_link(const std::string& id) const;
  std::optional<ObstacleLoad> load_of(const std::string& obstacle_id) const;
  bool is_a_base(const std::string& obstacle_id) const;

  const World& world_;
  const NameRegistry& registry_;
  const PendingNames& names_;
  std::map<std::string, std::optional<ObstacleLoad>> obstacle_loads_;
  ObstacleLoad obstacle_load_;
  /// The obstacles that the commands so far make into bases.
  std::set<std::string> bases_;
  std::map<std::string, std::optional<v1::Link>> changed_links_;
  size_t link_lanes_;
};

}  // namespace hordewire
