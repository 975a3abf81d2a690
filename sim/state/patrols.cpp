#include "sim/state/patrols.h"

#include "sim/state/group_shape.h"

namespace hordewire {
namespace {

std::vector<double> distances_along(const Path& path) {
  std::vector<double> distances{0};
  for (size_t i = 0; i < path.points.size(); ++i) {
    const Vec2 next = path.points[(i + 1) % path.points.size()].position;
    distances.push_back(distances.back() + length(next - path.points[i].position));
  }
  return distances;
}

}  // namespace

Patrols::Patrols(std::vector<Path> all) : paths_(std::move(all)) {
  for (size_t handle = 0; handle < paths_.size(); ++handle) tabulate(handle);
}

void Patrols::tabulate(size_t handle) {
  distances_.resize(paths_.size());
  speeds_.resize(paths_.size() + Words::kInLine);
  distances_[handle] = distances_along(paths_[handle]);
  speeds_[handle] = static_cast<float>(paths_[handle].speed);
}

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
  tabulate(handle);
  return handle;
}

void Patrols::reclaim(const Crowd& crowd) {
  points_added_ = 0;
  std::vector<bool> used(paths_.size());
  for (size_t i = 0; i < crowd.size() && crowd[kPatrol].allocated(); ++i)
    used[crowd[kPatrol][i]] = true;
  free_handles_.clear();
  for (uint32_t handle = 1; handle < paths_.size(); ++handle) {
    if (used[handle]) continue;
    paths_[handle] = {};
    distances_[handle] = std::vector<double>();
    free_handles_.push_back(handle);
  }
}

void start_patrol(Crowd& crowd, const Profiles& profiles, std::span<const uint32_t> agents,
                  uint32_t handle) {
  crowd.enable_all(crowd[kPatrol], crowd[kPatrolPoint], crowd[kPatrolWait]);
  if (agents.size() > 1 && handle != Patrols::kNone) crowd.enable(crowd[kPatrolOffset]);
  const GroupShape shape(crowd, profiles, agents);
  for (const uint32_t agent : agents) {
    crowd[kPatrol][agent] = handle;
    crowd[kPatrolPoint][agent] = 1;
    crowd[kPatrolWait][agent] = 0;
    if (crowd[kPatrolLead].allocated()) crowd[kPatrolLead][agent] = 0;
    if (crowd[kPatrolOffset].allocated())
      set(crowd[kPatrolOffset], agent, shape.offset_of(get(crowd.position, agent)));
  }
}

}  // namespace hordewire
