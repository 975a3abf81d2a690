#include "proto/schema/patch.h"
#include "sim/commands/convert.h"
#include "sim/commands/edits.h"
#include "sim/commands/parameters_reader.h"

namespace hordewire {
namespace {

void settle_fields(v1::Obstacle& message) {
  if (message.has_zone()) {
    message.set_blocks_movement(message.blocks_movement());
    message.set_blocks_sight(message.blocks_sight());
  }
  fill_defaults(message);
  message.clear_clear();
  if (message.health() > 0)
    return message.set_max_health(std::max(message.health(), message.max_health()));
  message.clear_health();
  message.clear_max_health();
}

void forget_obstacle(NameRegistry& registry, const std::string& id) {
  const auto removed = registry.obstacles.extract(id);
  const NameRegistry::ObstacleEntry& entry = removed.mapped();
  registry.obstacle_load.add(entry.load, -1);
  registry.level_digest -= digest_of(entry.message);
  registry.changes.obstacles.insert(id);
}

}  // namespace

void set_surface(NameRegistry& registry, const v1::Surface& surface) {
  registry.surface = surface.SerializeAsString();
  registry.level_digest += digest_of(surface);
  registry.obstacle_ids.resize(Level::kFloorsHandle + 1);
  registry.changes.has_surface = true;
}

void set_obstacle(World& world, NameRegistry& registry, const v1::Obstacle& patch) {
  v1::Obstacle message;
  if (const auto old = registry.obstacles.find(patch.id()); old != registry.obstacles.end()) {
    message = old->second.message;
    patch_message(message, patch, patch.clear());
    settle_fields(message);
    // A backend may send its doors on every frame, which must not keep the routes busy.
    if (digest_of(message) == digest_of(old->second.message)) return;
    remove_obstacle(world, registry, patch.id());
  } else {
    message = patch;
    settle_fields(message);
  }
  Obstacle obstacle{to_shape(message), message.blocks_movement(), message.blocks_sight(),
                    to_tags(message.tags())};
  if (message.has_visual_box()) obstacle.visual = to_shape(message.visual_box());
  obstacle.health = message.health();
  obstacle.heights = heights_of(message);
  if (message.has_zone()) obstacle.zone = to_zone(message.zone(), registry);
  if (obstacle.health > 0 || obstacle.zone) obstacle.id = patch.id();
  ObstacleLoad load = ObstacleLoad::of(obstacle.shape);
  load.has_health = obstacle.health > 0;
  load.heights = obstacle.heights;
  load.zones = obstacle.zone ? 1 : 0;
  registry.obstacle_load.add(load, 1);
  registry.level_digest += digest_of(message);
  const uint32_t handle = world.add_obstacle(std::move(obstacle));
  registry.obstacles[patch.id()] = {std::move(message), handle, load};
  if (handle >= registry.obstacle_ids.size()) registry.obstacle_ids.resize(handle + 1);
  registry.obstacle_ids[handle] = patch.id();
  registry.changes.obstacles.insert(patch.id());
  for (const uint16_t base : world.targets().naming(patch.id())) world.set_outline(base, handle);
}

void remove_obstacle(World& world, NameRegistry& registry, const std::string& id) {
  world.remove_obstacle(registry.obstacles.at(id).handle);
  forget_obstacle(registry, id);
}

void note_damage(NameRegistry& registry, const ObstacleDamaged& damage, uint64_t tick) {
  // Each change sends the whole obstacle to every client again.
  constexpr float kStreamedSteps = 16;
  if (damage.health == 0) {
    registry.add_event(tick).mutable_obstacle_broken()->set_id(damage.id);
    return forget_obstacle(registry, damage.id);
  }
  v1::Obstacle& message = registry.obstacles.at(damage.id).message;
  const auto step_of = [&](float health) {
    return std::floor(health / message.max_health() * kStreamedSteps);
  };
  if (step_of(message.health()) != step_of(damage.health))
    registry.changes.obstacles.insert(damage.id);
  registry.level_digest -= digest_of(message);
  message.set_health(damage.health);
  registry.level_digest += digest_of(message);
}

void patch_profile(NameRegistry::ProfileEntry& entry, const v1::SetProfile& patch) {
  v1::Profile before = entry.message;
  patch_message(entry.message, patch.profile(), patch.clear());
  fill_defaults(entry.message);
  if (entry.version > 0 && entry.message.SerializeAsString() == before.SerializeAsString()) return;
  if (entry.version > 0 && !entry.original) entry.original = std::move(before);
  ++entry.version;
}

void set_profile(World& world, NameRegistry& registry, const v1::SetProfile& patch,
                 v1::SetProfileResult& result) {
  const size_t index = registry.find_profile(patch.name()).value_or(registry.profiles.size());
  if (index == registry.profiles.size()) {
    v1::Profile start;
    if (!patch.base().empty())
      start = registry.profiles[registry.find_profile(patch.base()).value()].message;
    registry.profiles.push_back({patch.name(), std::move(start)});
  }
  const auto& [name, message, version, original] = registry.profiles[index];
  const uint32_t before = version;
  patch_profile(registry.profiles[index], patch);
  result.set_version(version);
  if (version == before) return;
  world.set_profile(index, Profile(read_parameters(message)));
  registry.changes.profiles.insert(index);
  v1::ProfileChanged& event = *registry.add_event(world.tick()).mutable_profile_changed();
  event.set_name(name);
  event.set_version(version);
}

}  // namespace hordewire
