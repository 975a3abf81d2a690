#pragma once

#include "base/result.h"
#include "sim/commands/name_registry.h"
#include "sim/world/world.h"

namespace hordewire {

/// A room's targets and profiles, as the commands that have been checked so far would leave them.
class PendingNames {
 public:
  PendingNames(const World& world, const NameRegistry& registry);

  /// Does nothing if there is such a target already.
  MaybeFault add_target(const std::string& id);
  MaybeFault remove_target(const std::string& id);
  MaybeFault need_target(const std::string& id, const char* field) const;
  size_t target_count() const { return targets_; }

  MaybeFault set_profile(const std::string& name, NameRegistry::ProfileEntry entry);
  const NameRegistry::ProfileEntry* find_profile(const std::string& name) const;
  MaybeFault need_profile(const std::string& name, std::string field) const;

 private:
  bool has_target(const std::string& id) const;
  MaybeFault check_passing_sets() const;

  const World& world_;
  const NameRegistry& registry_;
  std::map<std::string, bool> target_exists_;
  size_t targets_;
  std::map<std::string, NameRegistry::ProfileEntry> patched_profiles_;
  size_t profiles_;
};

}  // namespace hordewire
