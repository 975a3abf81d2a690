#include "proto/schema/patch.h"
#include "sim/commands/convert.h"
#include "sim/commands/edits.h"
#include "sim/commands/parameters_reader.h"

namespace hordewire {
namespace {

uint64_t digest_of(const v1::Obstacle& obstacle) {
  Hasher hasher;
  hasher.add_text(obstacle.SerializeAsString());
  return hasher.digest();
}

template <class M>
void patch_message(M& message, const M& patch,
                   const google::protobuf::RepeatedPtrField<std::string>& cleared) {
  for (const std::string& path : cleared) clear_field(message, path);
  apply_patch(message, patch);
  fill_defaults(message);
}

}  // namespace

void set_obstacle(World& world, NameRegistry& registry, const v1::Obstacle& patch) {
  v1::Obstacle message;
  if (const auto old = registry.obstacles.find(patch.id()); old != registry.obstacles.end()) {
    message = old->second.message;
    patch_message(message, patch, patch.clear());
    message.clear_clear();
    // A backend may send its doors on every frame, which must not keep the routes busy.
    if (digest_of(message) == digest_of(old->second.message)) return;
    remove_obstacle(world, registry, patch.id());
  } else {
    message = with_defaults(patch);
    message.clear_clear();
  }
  Obstacle obstacle{to_shape(message), message.blocks_movement(), message.blocks_sight(),
                    to_tags(message.tags())};
  if (message.has_visual_box()) obstacle.visual = to_shape(message.visual_box());
  registry.obstacle_load.add(ObstacleLoad::of(obstacle.shape), 1);
  registry.obstacle_digest += digest_of(message);
  const uint32_t handle = world.add_obstacle(std::move(obstacle));
  registry.obstacles[patch.id()] = {std::move(message), handle};
  if (handle == registry.obstacle_ids.size()) registry.obstacle_ids.emplace_back();
  registry.obstacle_ids[handle] = patch.id();
  registry.changes.obstacles.insert(patch.id());
}

void remove_obstacle(World& world, NameRegistry& registry, const std::string& id) {
  const auto removed = registry.obstacles.extract(id);
  const NameRegistry::ObstacleEntry& entry = removed.mapped();
  registry.obstacle_load.add(ObstacleLoad::of(world.level().obstacle(entry.handle).shape), -1);
  registry.obstacle_digest -= digest_of(entry.message);
  world.remove_obstacle(entry.handle);
  registry.changes.obstacles.insert(id);
}

void patch_profile(NameRegistry::ProfileEntry& entry, const v1::SetProfile& patch) {
  v1::Profile before = entry.message;
  patch_message(entry.message, patch.profile(), patch.clear());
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
