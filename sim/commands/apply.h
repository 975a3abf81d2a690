#pragma once

#include <string>
#include <vector>

#include "sim/commands/damage.h"
#include "sim/commands/name_registry.h"
#include "sim/commands/reply_allowance.h"
#include "sim/world/world.h"

namespace hordewire {

/// What the edits of one request work on.
struct Editor {
  /// Applies an edit that has passed a `Validator`, and turns what it causes into events.
  void apply(const v1::Command& edit, v1::Outcome& outcome);

  World& world;
  NameRegistry& registry;
  LagCompensation& lag_compensation;
  ReplyAllowance& allowance;
  RewoundHits& hits;
  DamageDealer damage{lag_compensation, hits};
};

/// Applies such an edit that stands at `path` in a scene. Nobody reads its outcome, so a spawn that
/// falls short adds to `warnings`.
void apply_scene_edit(World& world, NameRegistry& registry, const v1::Command& edit,
                      const std::string& path, std::vector<Fault>& warnings);

}  // namespace hordewire
