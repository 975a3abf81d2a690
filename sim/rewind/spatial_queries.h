#pragma once

// Finds agents by place, now or up to a second ago. The walls are always the present ones.

#include <optional>
#include <vector>

#include "sim/rewind/lag_compensation.h"

namespace hordewire {

struct Ray {
  /// The origin is a point in the air.
  Spot origin{{}, kEyeHeightM};
  /// The direction must have length 1 as seen from above, and so are all distances. Its z is the
  /// rise in each metre.
  Spot direction;
  double max_distance = 4 * kMaxCoordinateM;
  /// Widens the ray for agents. Walls meet only its middle.
  double radius = 0;
  size_t max_hits = SIZE_MAX;
  /// The ray passes through those that have gone since the time of the state.
  bool skips_the_dead = false;

  Spot at(double distance) const {
    return {origin + direction * distance, origin.z + direction.z * distance};
  }
  /// How long each of those metres really is.
  double stretch() const { return std::sqrt(1 + direction.z * direction.z); }
};

struct RayHit {
  AgentSample agent;
  double distance = 0;
  /// Where the ray met the body.
  Spot point;
};

struct RayResult {
  /// The nearest hit comes first, and none lies beyond the wall.
  std::vector<RayHit> hits;
  std::optional<Level::Stop> wall;
};

struct OverlapQuery {
  Area area;
  /// An agent whose centre is hidden from this point in the air is left out.
  std::optional<Spot> visible_from;
  /// Of the agents with a higher id than `after_id`, the first `limit` are returned.
  uint32_t after_id = 0;
  size_t limit = SIZE_MAX;
};

RayResult cast_ray(const RewoundState& state, const Ray& ray, const AgentFilter& filter);
/// Returns the agents whose bodies touch the area, in order of id.
std::vector<AgentSample> find_overlapping(const RewoundState& state, const OverlapQuery& query,
                                          const AgentFilter& filter);
/// Returns up to `count` agents, the nearest first. Walls make no difference, and heights
/// make none unless `centre` has one.
std::vector<AgentSample> find_nearest(const RewoundState& state, const Location& centre,
                                      size_t count, double max_distance, const AgentFilter& filter);

}  // namespace hordewire
