#pragma once

// The columns of agents that use links.

#include "sim/crowd/crowd.h"

namespace hordewire {

/// The id of the lane that the agent last made for, or is on.
inline const ColumnKey<Column<uint32_t>> kLane("lane");
/// Where the agent steps onto that lane, and where it lands.
inline const ColumnKey<Columns2<int32_t>> kCrossingFrom("crossing_from");
inline const ColumnKey<Columns2<int32_t>> kCrossingTo("crossing_to");
inline const ColumnKey<Column<float>> kCrossingFromZ("crossing_from_z");
inline const ColumnKey<Column<float>> kCrossingToZ("crossing_to_z");
/// Holds the bits of `namespace crossing`.
inline const ColumnKey<Column<int32_t>> kCrossingWay("crossing_way");

namespace crossing {
/// An `OffMeshLink::Kind`, and the steps that the whole crossing takes.
inline constexpr Bits kKind{0, 2};
inline constexpr Bits kSteps{2, 24};
/// So many sixteenths of the way lie over the ground that it sets out from.
inline constexpr Bits kRunUp{26, 4};
inline constexpr int32_t kRunUpScale = 16;
}  // namespace crossing

inline void enable_crossing(Crowd& crowd) {
  crowd.enable_all(crowd.z, crowd.crossing, crowd.waypoint, crowd[kLane], crowd[kCrossingFrom],
                   crowd[kCrossingTo], crowd[kCrossingFromZ], crowd[kCrossingToZ],
                   crowd[kCrossingWay]);
}

/// Any other plan changes the waypoint, so nothing need tell an agent that it no longer waits.
inline bool is_bound_for_a_lane(const Crowd& crowd, size_t agent) {
  return crowd.crossing.allocated() && crowd[kLane][agent] != 0 && crowd.crossing[agent] == 0 &&
         crowd.course_of(agent) == Course::kRouted &&
         get(crowd.waypoint, agent) == get(crowd[kCrossingFrom], agent);
}

}  // namespace hordewire
