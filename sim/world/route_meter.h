#pragma once

#include <map>
#include <optional>
#include <unordered_map>

#include "sim/world/world.h"

namespace hordewire {

/// Says how far agents have yet to walk. It remembers the routes that it has traced, so it is good
/// only until the world changes.
class RouteMeter {
 public:
  explicit RouteMeter(const World& world) : world_(world) {}

  /// There is no distance for an agent that is going nowhere, or has no route yet. Where it follows
  /// a flow field, the distance is along the grid, which is up to 8% longer than the walk.
  std::optional<double> distance_left(size_t agent);

 private:
  struct Rest {
    /// The length is in a field's units, so that its sums are exact.
    double length = 0;
    Cell end;
  };

  std::optional<double> to_goal(size_t agent, FlowFieldKey key, std::optional<Spot> goal);
  Rest trace(FlowFieldKey key, const TieredFlowField& flow, Cell cell);

  const World& world_;
  /// What is left from some of the cells that have been passed.
  std::map<FlowFieldKey, std::unordered_map<uint64_t, Rest>> known_;
  size_t known_count_ = 0;
};

}  // namespace hordewire
