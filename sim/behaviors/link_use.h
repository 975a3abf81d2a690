#pragma once

#include "sim/nav/tiered_flow_field.h"
#include "sim/state/agent.h"
#include "sim/state/crossing.h"

namespace hordewire {

/// An agent leaves its field for a link that begins within so many cells.
inline constexpr size_t kLinkAheadCells = 5;

/// Has an agent line up for the link that begins by `cell`, and returns the waypoint that does
/// that. Unless it `is_there`, it must be able to walk straight to the link.
inline std::optional<Vec2> line_up(const Agent& self, const TieredFlowField& flow, Cell cell,
                                   bool is_there) {
  const FlowField& field = flow.field;
  const auto found = field.crossings.find(cell);
  const LinkLane* lane =
      found == field.crossings.end() ? nullptr : self.level.links().find(found->second.lane);
  if (!lane || !lane->link->profiles[self.crowd.profile_of(self.index)]) return {};
  const double radius = self.profile.body.radius;
  // A link often begins at the very edge, where no body can stand.
  const Vec2 stand =
      self.level.slide(flow.grid->node_at(cell).value_or(lane->from), lane->from, radius);
  if (!is_there && !self.level.walkable(self.position, stand, radius)) return {};
  self.crowd[kLane][self.index] = lane->id;
  set(self.crowd[kCrossingFrom], self.index, stand);
  return stand;
}

}  // namespace hordewire
