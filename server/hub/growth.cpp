#include "server/hub/growth.h"

namespace hordewire {
namespace {

// An agent has its columns, a second of history and its place in the stream.
constexpr size_t kBytesForAnAgent = 800;
constexpr size_t kBytesForAnObstacle = 2 * kKiB;
constexpr size_t kBytesForACorner = 384;
constexpr size_t kBytesForAPathPoint = 128;
constexpr size_t kBytesForARoom = kMiB;

size_t bytes_for(const v1::Path& path) { return kBytesForAPathPoint * path.points_size(); }

size_t bytes_for(const v1::Spawn& spawn) {
  return kBytesForAnAgent * std::max<size_t>(spawn.count(), spawn.positions_size()) +
         bytes_for(spawn.patrol());
}

// One with no shape only opens or shuts, which must work on a full server too.
size_t bytes_for(const v1::Obstacle& obstacle) {
  if (obstacle.shape_case() == v1::Obstacle::SHAPE_NOT_SET) return 0;
  size_t corners = obstacle.polygon().points_size() + obstacle.wall().points_size();
  for (const v1::Outline& hole : obstacle.polygon().holes()) corners += hole.points_size();
  return std::max(kBytesForAnObstacle, kBytesForACorner * corners);
}

}  // namespace

size_t growth_of(const Commands& edits) {
  size_t bytes = 0;
  for (const v1::Command& command : edits) {
    bytes += bytes_for(command.spawn()) + bytes_for(command.set_obstacle()) +
             bytes_for(command.set_target().path()) + bytes_for(command.update_agents().patrol());
    for (const v1::AgentUpdate& update : command.update_agents().each())
      bytes += bytes_for(update.patrol());
  }
  return bytes;
}

size_t growth_of(const v1::Scene& scene) {
  size_t bytes = kBytesForARoom + growth_of(scene.script());
  for (const v1::Obstacle& obstacle : scene.obstacles()) bytes += bytes_for(obstacle);
  for (const v1::Spawn& spawn : scene.spawns()) bytes += bytes_for(spawn);
  for (const v1::Target& target : scene.targets()) bytes += bytes_for(target.path());
  return bytes;
}

}  // namespace hordewire
