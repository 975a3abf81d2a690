#include "server/hub/growth.h"

namespace hordewire {
namespace {

// Rounded well up. An agent has its columns, a second of history and its place in the stream.
constexpr size_t kBytesForAnAgent = 800;
constexpr size_t kBytesForAnObstacle = 2 * kKiB;
constexpr size_t kBytesForARoom = kMiB;

size_t bytes_for(const v1::Spawn& spawn) {
  return kBytesForAnAgent * std::max<size_t>(spawn.count(), spawn.positions_size());
}

}  // namespace

size_t growth_of(const Commands& commands) {
  size_t bytes = 0;
  for (const v1::Command& command : commands) {
    bytes += bytes_for(command.spawn());
    // One with no shape only opens or shuts, which must work on a full server too.
    if (command.set_obstacle().shape_case() != v1::Obstacle::SHAPE_NOT_SET)
      bytes += kBytesForAnObstacle;
    if (!command.has_create_room()) continue;
    const v1::Scene& scene = command.create_room();
    bytes +=
        kBytesForARoom + kBytesForAnObstacle * scene.obstacles_size() + growth_of(scene.script());
    for (const v1::Spawn& spawn : scene.spawns()) bytes += bytes_for(spawn);
  }
  return bytes;
}

}  // namespace hordewire
