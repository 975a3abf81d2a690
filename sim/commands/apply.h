#pragma once

#include <string>
#include <vector>

#include "sim/commands/name_registry.h"
#include "sim/commands/reply_allowance.h"
#include "sim/world/world.h"

namespace hordewire {

/// Applies one edit that has passed a `Validator`, and collects the events that it causes.
void apply_edit(World& world, NameRegistry& registry, const v1::Command& edit,
                ReplyAllowance& allowance, v1::Outcome& outcome);

/// Applies such an edit that stands at `path` in a scene. Nobody reads its outcome, so a spawn that
/// falls short adds to `warnings`.
void apply_scene_edit(World& world, NameRegistry& registry, const v1::Command& edit,
                      const std::string& path, std::vector<Fault>& warnings);

}  // namespace hordewire
