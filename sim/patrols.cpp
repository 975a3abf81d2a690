#include "sim/patrols.h"

namespace hordewire {

uint32_t Patrols::add(Path path, const Crowd& crowd) {
  if (path.points.empty()) return kNone;
  // Often enough to bound the garbage, and seldom enough that reading the crowd is paid for.
  if ((points_added_ += path.points.size()) > crowd.size() + paths_.size()) reclaim(crowd);
  if (free_handles_.empty()) {
    free_handles_.push_back(static_cast<uint32_t>(paths_.size()));
    paths_.emplace_back();
  }
  const uint32_t handle = free_handles_.back();
  free_handles_.pop_back();
  paths_[handle] = std::move(path);
  return handle;
}

void Patrols::reclaim(const Crowd& crowd) {
  points_added_ = 0;
  std::vector<bool> used(paths_.size());
  for (size_t i = 0; i < crowd.size() && crowd.patrol.allocated(); ++i)
    used[crowd.patrol[i]] = true;
  free_handles_.clear();
  for (uint32_t handle = 1; handle < paths_.size(); ++handle) {
    if (used[handle]) continue;
    paths_[handle] = {};
    free_handles_.push_back(handle);
  }
}

void start_patrol(Crowd& crowd, size_t agent, uint32_t handle) {
  crowd.enable_all(crowd.patrol, crowd.patrol_point, crowd.patrol_wait);
  crowd.patrol[agent] = handle;
  crowd.patrol_point[agent] = 1;
  crowd.patrol_wait[agent] = 0;
}

}  // namespace hordewire
