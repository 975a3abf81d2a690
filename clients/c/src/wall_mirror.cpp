#include "clients/c/src/wall_mirror.h"

#include "proto/schema/validate.h"
#include "sim/commands/convert.h"
#include "sim/commands/surface.h"

namespace hordewire::capi {

void WallMirror::forget() { *this = {}; }

void WallMirror::note(const v1::SceneUpdate& update) {
  if (!level_) return;
  for (const v1::Obstacle& obstacle : update.obstacles()) stale_.insert(obstacle.id());
  stale_.insert(update.removed_obstacles().begin(), update.removed_obstacles().end());
  if (update.has_surface() || stale_.size() > kMaxObstacles) forget();
}

const Level* WallMirror::level_of(const Client& client) {
  if (!level_ && !build(client)) return nullptr;
  for (const std::string& id : stale_) {
    if (const auto old = handles_.extract(id)) level_->remove(old.mapped());
    const auto found = client.obstacles().find(id);
    if (found != client.obstacles().end()) add(found->second);
  }
  stale_.clear();
  return level_.get();
}

bool WallMirror::build(const Client& client) {
  auto level = std::make_unique<Level>();
  if (client.surface()) {
    Result<Floors> floors = to_floors(*client.surface());
    if (!floors) return false;
    level->set_floors(std::make_shared<Floors>(std::move(*floors)));
  }
  level_ = std::move(level);
  for (const auto& [id, obstacle] : client.obstacles()) add(obstacle);
  return true;
}

void WallMirror::add(const v1::Obstacle& message) {
  if (!message.blocks_movement()) return;
  // Only its shape is checked, since a newer server may say more of it than is known here.
  const Field* shape = v1::Obstacle::descriptor()->FindFieldByNumber(message.shape_case());
  if (!shape || validate(child_of(message, *shape, 0))) return;
  handles_[message.id()] =
      level_->add({.shape = to_shape(message), .heights = heights_of(message)});
}

}  // namespace hordewire::capi
