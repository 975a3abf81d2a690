#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "sim/crowd/crowd.h"
#include "sim/level/path.h"
#include "sim/state/profiles.h"

namespace hordewire {

/// The handle in `Patrols` of the agent's path.
inline const ColumnKey<Column<uint32_t>> kPatrol("patrol");
/// One more than the point that the agent walks to, or 0 when it has left the path.
inline const ColumnKey<Column<uint32_t>> kPatrolPoint("patrol_point");
/// The seconds that the agent has yet to wait at its point.
inline const ColumnKey<Column<float>> kPatrolWait("patrol_wait");
/// The agent's place in the group that shares its patrol, from that group's centre.
inline const ColumnKey<Columns2<float>> kPatrolOffset("patrol_offset");
/// How many metres the agent is ahead of that group.
inline const ColumnKey<Column<float>> kPatrolLead("patrol_lead");

/// The paths that agents patrol. Those of one spawn share theirs.
class Patrols {
 public:
  static constexpr uint32_t kNone = 0;

  Patrols() : Patrols(std::vector<Path>(1)) {}
  /// `all` is indexed by handle, from `kNone` on.
  explicit Patrols(std::vector<Path> all);

  /// Returns `kNone` for a path with no points. It may reuse any handle that no agent of `crowd`
  /// has.
  uint32_t add(Path path, const Crowd& crowd);
  const Path& operator[](uint32_t handle) const { return paths_[handle]; }
  /// How far each point lies along the path, and then the length of a whole loop.
  std::span<const double> distances(uint32_t handle) const { return distances_[handle]; }
  /// Each path's speed, by handle, and padded for vector code.
  const std::vector<float>& speeds() const { return speeds_; }
  const std::vector<Path>& all() const { return paths_; }
  bool are_free_handles_in_range() const {
    return std::ranges::all_of(free_handles_, [&](uint32_t free) { return free < paths_.size(); });
  }
  static void serialize(auto& self, auto& archive) {
    archive(self.free_handles_, self.points_added_);
  }

 private:
  void tabulate(size_t handle);
  void reclaim(const Crowd& crowd);

  std::vector<Path> paths_;
  std::vector<std::vector<double>> distances_;
  std::vector<float> speeds_;
  std::vector<uint32_t> free_handles_;
  size_t points_added_ = 0;
};

/// Sets `agents` off from the path's first point. They keep the shape that they now stand in, drawn
/// together if that is loose, with its centre on the path.
void start_patrol(Crowd& crowd, const Profiles& profiles, std::span<const uint32_t> agents,
                  uint32_t handle);

}  // namespace hordewire
