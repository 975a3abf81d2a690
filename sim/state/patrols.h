#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "sim/crowd/crowd.h"
#include "sim/level/path.h"
#include "sim/state/profiles.h"

namespace hordewire {

/// The paths that agents patrol. Those of one spawn share theirs.
class Patrols {
 public:
  static constexpr uint32_t kNone = 0;

  /// By handle, from `kNone` on.
  explicit Patrols(std::vector<Path> all = std::vector<Path>(1));

  /// `kNone` for a path with no points. It may reuse any handle that no agent of `crowd` has.
  uint32_t add(Path path, const Crowd& crowd);
  const Path& operator[](uint32_t handle) const { return paths_[handle]; }
  /// How far each point lies along the path, and then the length of a whole loop.
  std::span<const double> distances(uint32_t handle) const { return distances_[handle]; }
  const std::vector<Path>& all() const { return paths_; }
  static void serialize(auto& self, auto& archive) {
    archive(self.free_handles_, self.points_added_);
  }

 private:
  void reclaim(const Crowd& crowd);

  std::vector<Path> paths_;
  std::vector<std::vector<double>> distances_;
  std::vector<uint32_t> free_handles_;
  size_t points_added_ = 0;
};

/// Sets `agents` off from the path's first point. They keep the shape that they now stand in, drawn
/// together if that is loose, with its centre on the path.
void start_patrol(Crowd& crowd, const Profiles& profiles, std::span<const uint32_t> agents,
                  uint32_t handle);

}  // namespace hordewire
