#include "sim/behaviors/senses.h"
#include "sim/world/world.h"

namespace hordewire {
namespace {

/// Enough neighbours for any sample, and few enough that a pile does not make explaining slow.
constexpr size_t kMostNeighbors = 4096;

/// The agent, and those that its behaviours may look at.
Crowd neighborhood(const Crowd& crowd, size_t agent, const Profile& profile) {
  const Rect near = Rect::around(get(crowd.position, agent), sense_radius(profile));
  std::vector<uint32_t> indices;
  for (uint32_t i = 0; i < crowd.size(); ++i) {
    if (i == agent || (indices.size() < kMostNeighbors && near.contains(get(crowd.position, i))))
      indices.push_back(i);
  }
  return crowd.copy_of(indices);
}

size_t count_nearer(const Crowd& crowd, const Agent& self) {
  const Vec2 centre = self.target().anchor;
  size_t nearer = 0;
  for (size_t i = 0; i < crowd.size(); ++i) {
    if (crowd.target_of(i) != self.target_index()) continue;
    nearer +=
        length_sq(get(crowd.position, i) - centre) < length_sq(self.position - centre) ? 1 : 0;
  }
  return nearer;
}

}  // namespace

Explanation World::explain(size_t agent) const {
  Crowd few = neighborhood(crowd, agent, profiles[crowd.profile_of(agent)]);
  const auto own_profiles = std::make_unique<Profiles>(profiles);
  own_profiles->refresh();
  Targets own_targets = targets;
  own_targets.survey(level);
  TargetTable table;
  table.fill(own_targets);
  Scratch scratch;
  scratch.fit(few);
  Rows rows;
  Workers workers(1);
  rows.sort(few, own_profiles->row_height(), scratch.columns(), kernels_, workers);
  scratch.pad(few);
  const Step step{few,   scratch, rows,    *own_profiles,  own_targets, table,
                  level, patrols, workers, step_seconds(), steps_,      hashed_seed()};

  AgentEvents ignored;
  Planner planner = planner_;
  planner.plan(step, flow_fields_, traffic_, ignored);
  sense(step);
  const Agent self(step, few.find(crowd.id[agent]).value());
  const auto bounds = self.profile.avoid_bounds.enabled ? look_for_bounds(self) : std::nullopt;
  Explanation result{.target = self.target_index(),
                     .awareness = few.awareness_of(self.index),
                     .sight = look_at(self, self.target()),
                     .nearer_agents = count_nearer(crowd, self),
                     .leaders = leaders_of(self),
                     .steering = kernels_.explain_steering(step, self.index)};
  std::vector<HeadingSum> flow(own_targets.span());
  kernels_.steer(step, {0, few.size()}, flow.data());
  result.state = few.state_of(self.index);
  result.holds_slot = slot::kHeld.get(few.slot[self.index]) != 0;
  if (few.course_of(self.index) != Course::kDirect) result.waypoint = get(few.waypoint, self.index);
  const int32_t word = few.passage_of(self.index);
  result.detour = passage::kAside.get(word) ? Detour::kMakingWay : few.detour_of(self.index);
  result.right_of_way = 1.0 * passage::kPriority.get(word) / passage::kPriorityScale;
  if (const CellCosts* costs = traffic_.costs(FlowFieldKey::size_of(self.profile.body.radius)))
    result.ground_cost = 1.0 * costs->at(cell_at(self.position)) / CellCosts::kOpen;
  if (result.steering.avoid_bounds != Vec2{}) result.avoided_obstacle = bounds;
  return result;
}

}  // namespace hordewire
