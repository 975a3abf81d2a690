#pragma once

#include <map>
#include <memory>
#include <string>

#include "hordewire/v1/stream.pb.h"

namespace hordewire {

/// The sum of a room's scene updates.
struct SceneMirror {
  void apply(const v1::SceneUpdate& update) {
    for (const std::string& id : update.removed_obstacles()) obstacles.erase(id);
    for (const uint32_t number : update.removed_targets()) targets.erase(number);
    for (const v1::Obstacle& obstacle : update.obstacles()) obstacles[obstacle.id()] = obstacle;
    for (const std::string& id : update.removed_links()) links.erase(id);
    for (const v1::Link& link : update.links()) links[link.id()] = link;
    if (update.has_surface()) surface = std::make_shared<v1::Surface>(update.surface());
    for (const v1::ProfileInfo& profile : update.profiles()) profiles[profile.number()] = profile;
    for (const v1::TargetInfo& target : update.targets()) targets[target.number()] = target;
  }

  std::map<std::string, v1::Obstacle> obstacles;
  std::map<std::string, v1::Link> links;
  /// This is null for a flat room.
  std::shared_ptr<const v1::Surface> surface;
  std::map<uint32_t, v1::ProfileInfo> profiles;
  std::map<uint32_t, v1::TargetInfo> targets;
};

}  // namespace hordewire
