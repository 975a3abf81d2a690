#include "server/room/growth.h"

#include "sim/commands/spawners.h"

namespace hordewire {
namespace {

// An agent has its columns, a second of history and its place in the stream.
constexpr size_t kBytesForAnAgent = 800;
constexpr size_t kBytesForAnObstacle = 2 * kKiB;
constexpr size_t kBytesForACorner = 384;
constexpr size_t kBytesForAPathPoint = 128;
constexpr size_t kBytesForAProjectile = 2 * kKiB;
constexpr size_t kBytesForALink = 2 * kKiB;
constexpr size_t kBytesForALane = 512;
/// A surface is held as a message, in the pages for clients, and in a checkpoint.
constexpr size_t kCopiesOfASurface = 4;
constexpr size_t kBytesForATriangle = kKiB;
constexpr size_t kBytesForARoom = kMiB;

size_t bytes_for(const v1::Path& path) { return kBytesForAPathPoint * path.points_size(); }

size_t bytes_for(const v1::Spawn& spawn) {
  return kBytesForAnAgent * std::max<size_t>(spawn.count(), spawn.positions_size()) +
         bytes_for(spawn.patrol());
}

size_t bytes_for(const v1::Spawner& spawner) {
  return kBytesForAnAgent * std::min<size_t>(population_of(spawner), kMaxAgents) +
         kBytesForAPathPoint * spawner.spawn().positions_size() +
         bytes_for(spawner.spawn().patrol());
}

// One with no shape only opens or shuts, which must work on a full server too.
size_t bytes_for(const v1::Obstacle& obstacle) {
  if (obstacle.shape_case() == v1::Obstacle::SHAPE_NOT_SET) return 0;
  size_t corners = obstacle.polygon().points_size() + obstacle.wall().points_size();
  for (const v1::Outline& hole : obstacle.polygon().holes()) corners += hole.points_size();
  return std::max(kBytesForAnObstacle, kBytesForACorner * corners);
}

size_t bytes_for(const v1::Link& link) {
  return link.id().empty() && !link.has_from()
             ? 0
             : kBytesForALink + 2 * kBytesForALane * OffMeshLink::lanes_in(link.width());
}

size_t bytes_for(const v1::Command& command) {
  size_t bytes = bytes_for(command.set_link()) + bytes_for(command.spawn()) +
                 bytes_for(command.set_obstacle()) + bytes_for(command.set_target().path()) +
                 bytes_for(command.update_agents().patrol()) + bytes_for(command.set_spawner()) +
                 (command.has_fire() ? kBytesForAProjectile : 0);
  for (const v1::AgentUpdate& update : command.update_agents().each())
    bytes += bytes_for(update.patrol());
  return bytes;
}

size_t level_bytes(const ObstacleLoad& load) {
  return std::max(kBytesForAnObstacle * load.count, kBytesForACorner * load.edges);
}

/// A level that has floors keeps a copy of itself for each.
size_t copies_of(const Level& level) { return level.floors() ? 1 + level.floor_count() : 1; }

size_t bytes_of_a_view(const Simulation& simulation) {
  const Level& level = simulation.world().level();
  return level_bytes(simulation.registry().obstacle_load) * copies_of(level) +
         (level.floors() ? level.floors()->bytes() : 0);
}

/// How many more agents the spawners may come to have alive.
size_t vacancies(const NameRegistry& registry) {
  size_t agents = 0;
  for (const auto& [id, spawner] : registry.spawners) {
    const size_t most = spawner.cleared() ? 0 : population_of(spawner.settings());
    agents += most - std::min<size_t>(spawner.alive(), most);
  }
  return agents;
}

bool assigns_a_target(const v1::Command& command) {
  const auto assigns = [](const auto& update) { return !update.target().empty(); };
  return assigns(command.spawn()) || assigns(command.set_spawner().spawn()) ||
         assigns(command.update_agents()) ||
         std::ranges::any_of(command.update_agents().each(), assigns);
}

}  // namespace

size_t growth_of(const Commands& edits) {
  size_t bytes = 0;
  for (const v1::Command& command : edits) bytes += bytes_for(command);
  return bytes;
}

Footprint::Footprint(const Simulation& simulation) : simulation_(simulation) {
  for (size_t i = 0; i < simulation.script().size(); ++i) {
    scripted_.push_back(scripted_.back() + bytes_for(simulation.script()[i]));
    script_assigns_ |= assigns_a_target(simulation.script()[i]);
  }
}

// Each target that agents are assigned to may need a field of its own, over the whole level.
size_t Footprint::route_bytes(size_t targets, bool assigns) const {
  constexpr double kBytesForACell = 1.5;
  constexpr double kMostForFields = 256 * kMiB;
  const World& world = simulation_.world();
  if (!world.level().blocks_anything()) return 0;
  assigns |= script_assigns_ || world.crowd().assigned_target.allocated();
  const Vec2 size = world.level().bounds().size();
  // Orders and patrols have fields too, and how many cannot be told in advance.
  const auto fields = static_cast<double>(
      world.level().floor_count() *
      std::max(1 + (assigns ? targets : 0), world.pipeline().flow_fields().field_count()));
  return static_cast<size_t>(std::min(kBytesForACell * size.x * size.y * fields, kMostForFields));
}

size_t Footprint::bytes() const {
  const World& world = simulation_.world();
  const NameRegistry& registry = simulation_.registry();
  return kBytesForARoom + kCopiesOfASurface * registry.surface.size() +
         kBytesForALink * registry.links.size() + kBytesForALane * registry.link_lanes +
         kBytesForAnAgent * std::min(world.crowd().size() + vacancies(registry), kMaxAgents) +
         kBytesForAProjectile * world.projectiles().size() +
         bytes_of_a_view(simulation_) * (1 + world.level().view_count()) +
         scripted_[simulation_.script().size()] +
         route_bytes(world.targets().by_id().size(), false);
}

size_t Footprint::route_growth_of(const Commands& edits) const {
  const Targets& targets = simulation_.world().targets();
  const auto is_new_target = [&](const v1::Command& command) {
    return command.has_set_target() && targets.find(command.set_target().id()) == Targets::kNone;
  };
  const size_t before = targets.by_id().size();
  const auto may_add_a_view = [](const v1::Command& command) {
    return !command.set_profile().profile().body().passes_tags().empty();
  };
  const size_t views =
      std::min<size_t>(std::ranges::count_if(edits, may_add_a_view), kMaxPassingSets);
  size_t on_floors = 0;
  for (const v1::Command& command : edits)
    on_floors += (copies_of(simulation_.world().level()) - 1) * bytes_for(command.set_obstacle());
  return views * bytes_of_a_view(simulation_) + on_floors +
         route_bytes(before + std::ranges::count_if(edits, is_new_target),
                     std::ranges::any_of(edits, assigns_a_target)) -
         route_bytes(before, false);
}

size_t growth_of(const v1::Scene& scene) {
  size_t bytes = kBytesForARoom + growth_of(scene.script());
  const auto passes = [](const auto& item) { return !item.second.body().passes_tags().empty(); };
  const size_t levels =
      1 + std::min<size_t>(std::count_if(scene.profiles().begin(), scene.profiles().end(), passes),
                           kMaxPassingSets);
  for (const v1::Obstacle& obstacle : scene.obstacles()) bytes += levels * bytes_for(obstacle);
  bytes += kBytesForATriangle * scene.surface().triangles_size() / 3;
  for (const v1::Link& link : scene.links()) bytes += bytes_for(link);
  for (const v1::Spawn& spawn : scene.spawns()) bytes += bytes_for(spawn);
  for (const v1::Spawner& spawner : scene.spawners()) bytes += bytes_for(spawner);
  for (const v1::Target& target : scene.targets()) bytes += bytes_for(target.path());
  return bytes;
}

}  // namespace hordewire
