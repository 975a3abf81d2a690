#include "sim/world/restore_checks.h"

#include "sim/behaviors/line_of_sight.h"
#include "sim/state/effects.h"
#include "sim/state/orders.h"

namespace hordewire {
namespace {

bool are_targets_there(const Crowd& crowd, size_t agent, size_t targets) {
  const auto is_a_target = [&](const Column<int32_t>& column) {
    return !column.allocated() || static_cast<size_t>(column[agent]) < targets;
  };
  const size_t struck = crowd.action.allocated() ? action::kTarget.get(crowd.action[agent]) : 0;
  return crowd.target_of(agent) < targets && is_a_target(crowd.assigned_target) &&
         is_a_target(crowd[kSeenTarget]) && has_a_whole_order(crowd, agent, targets) &&
         (struck < targets || struck == action::kAtBarricade ||
          (struck == action::kAtEnemy && crowd[kVictim].allocated()));
}

bool is_patrol_there(const Crowd& crowd, size_t agent, const Patrols& patrols) {
  if (!crowd[kPatrol].allocated()) return true;
  const uint32_t handle = crowd[kPatrol][agent];
  return handle == Patrols::kNone ||
         (handle < patrols.all().size() && !patrols[handle].points.empty());
}

}  // namespace

bool is_in_the_world(Spot place) {
  const auto is_in_range = [](double metres) { return std::abs(metres) <= 2 * kMaxCoordinateM; };
  return is_in_range(place.x) && is_in_range(place.y) && is_in_range(place.z);
}

bool are_places_in_the_world(const WorldState& state) {
  const auto stays_in = [](const Path& path) {
    return std::ranges::all_of(path.points, is_in_the_world, &Path::Point::spot);
  };
  for (size_t index = 0; index < state.targets.span(); ++index) {
    const Target& target = state.targets[index];
    if (!is_in_the_world(target.spot()) || !is_in_the_world(target.anchor) ||
        !stays_in(target.path))
      return false;
  }
  return std::ranges::all_of(state.patrols.all(), stays_in);
}

bool are_columns_paired(const Crowd& crowd) {
  const auto implies = [](const Words& column, const auto&... others) {
    return !column.allocated() || (others.allocated() && ...);
  };
  return implies(crowd[kPatrol], crowd[kPatrolPoint], crowd[kPatrolWait]) &&
         implies(crowd[kSeenTarget], crowd[kLastSeen].x, crowd[kLastSeen].y,
                 crowd[kSearchSecondsLeft]) &&
         implies(crowd.action, crowd.action_began);
}

bool is_agent_whole(const WorldState& state, size_t agent) {
  const Crowd& crowd = state.crowd;
  return crowd.id[agent] != 0 && crowd.profile_of(agent) < state.profiles.size() &&
         are_targets_there(crowd, agent, state.targets.span()) &&
         crowd.enemy_of(agent).value_or(0) < crowd.size() &&
         is_patrol_there(crowd, agent, state.patrols) &&
         (!crowd[kSpawner].allocated() || crowd[kSpawner][agent] <= kMaxSpawners) &&
         std::abs(crowd.z_of(agent)) <= 2 * kMaxCoordinateM;
}

}  // namespace hordewire
