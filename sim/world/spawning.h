#pragma once

#include <optional>
#include <vector>

#include "sim/level/area.h"
#include "sim/world/pipeline.h"

namespace hordewire {

struct SpawnRequest {
  size_t profile = 0;
  /// The target that the agents are assigned to, or nobody.
  uint16_t target = Targets::kNone;
  uint32_t user_data = 0;
  double facing_turns = 0;
  /// Left out, the agents are unhurt.
  std::optional<float> health;
  /// With no points, the agents have no patrol.
  Path patrol;
  Order order;
  /// The number of the spawner whose agents they are, or 0.
  uint32_t spawner = 0;

  /// One agent goes to each of these, or to the nearest free ground, unless there is an `area`.
  std::vector<Location> positions;
  /// Up to `count` agents are spread over the free ground in it.
  std::optional<Area> area;
  size_t count = 0;
  /// The spawn is a spawner's own doing.
  bool scatters = false;
  /// A spawner begins with this one of `positions`.
  size_t first_position = 0;
  /// Only ground that has a route to this place counts as free.
  std::optional<Spot> needs_route;
  /// Only ground that has a route to their target, or to any that they would chase, does.
  bool reachable = false;
  /// Only ground that no target sees does.
  bool hidden = false;
};

/// Whether no active target sees any part of a body at `point`. `work` grows by what that took.
bool is_hidden(const WorldState& state, Spot point, double radius, int64_t& work);
/// Chooses where the agents of `request` go. The pipeline answers which ground has a route. A
/// spawner's few agents are scattered at random, or take its positions in turn, and `count` says
/// how many there are. `work` grows by what all that took, in flooded cells.
std::vector<Footing> find_spawn_points(const WorldState& state, Pipeline& pipeline,
                                       const SpawnRequest& request, int64_t& work);
/// Appends an agent at each point, and returns their ids.
std::vector<uint32_t> append_agents(WorldState& state, const SpawnRequest& request,
                                    std::span<const Footing> points);

}  // namespace hordewire
