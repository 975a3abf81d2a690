#pragma once

#include "sim/commands/name_registry.h"
#include "sim/world/world.h"

namespace hordewire {

/// These two require an edit that has passed a `Validator`.
void set_spawner(NameRegistry& registry, const v1::Spawner& patch);
void remove_spawner(World& world, NameRegistry& registry, const std::string& id);

/// The most of a spawner's agents that are alive at once.
inline uint32_t population_of(const v1::Spawner& settings) {
  return settings.has_population() ? settings.population() : settings.total();
}

/// Has each spawner spawn and recycle what is due after a tick, within a fixed budget of work.
void run_spawners(World& world, NameRegistry& registry);

}  // namespace hordewire
