#pragma once

// Finds agents by place, now or up to a second ago. The walls are always the present ones.

#include <optional>
#include <vector>

#include "sim/rewind/lag_compensation.h"

namespace hordewire {

struct Ray {
  Vec2 origin;
  /// The direction must have length 1.
  Vec2 direction;
  double max_distance = 4 * kMaxCoordinateM;
  /// Widens the ray for agents. Walls meet only its middle.
  double radius = 0;
  size_t max_hits = SIZE_MAX;
  /// The ray passes through those that have gone since the time of the state.
  bool skips_the_dead = false;
};

struct RayHit {
  AgentSample agent;
  double distance = 0;
  /// Where the ray met the body.
  Vec2 point;
};

struct RayResult {
  /// The nearest hit comes first, and none lies beyond the wall.
  std::vector<RayHit> hits;
  std::optional<Level::Stop> wall;
};

struct OverlapQuery {
  Area area;
  /// An agent whose centre is hidden from here is left out.
  std::optional<Vec2> visible_from;
  /// Of the agents with a higher id than `after_id`, the first `limit` are returned.
  uint32_t after_id = 0;
  size_t limit = SIZE_MAX;
};

RayResult cast_ray(const RewoundState& state, const Ray& ray, const AgentFilter& filter);
/// Returns the agents whose bodies touch the area, in order of id.
std::vector<AgentSample> find_overlapping(const RewoundState& state, const OverlapQuery& query,
                                          const AgentFilter& filter);
/// Returns up to `count` agents, the nearest first. Walls make no difference.
std::vector<AgentSample> find_nearest(const RewoundState& state, Vec2 centre, size_t count,
                                      double max_distance, const AgentFilter& filter);

}  // namespace hordewire
