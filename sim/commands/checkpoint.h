#pragma once

#include "base/result.h"
#include "sim/commands/script.h"

namespace hordewire {

/// Raise this with any change that gives the same commands another state hash, or that changes what
/// a `serialize` function lists.
inline constexpr uint32_t kSimulationVersion = 11;

/// Fills all of `out` but its script.
void save_world(const World& world, const NameRegistry& registry, stored::Simulation& out);

Result<WorldSettings> settings_of(const stored::Simulation& in);
/// Fills a new world, which must have been made with those settings.
MaybeFault restore_world(const stored::Simulation& in, World& world, NameRegistry& registry);

}  // namespace hordewire
