#include "sim/world/explain.h"

#include <algorithm>
#include <memory>

#include "sim/behaviors/behavior.h"
#include "sim/behaviors/fighting.h"
#include "sim/behaviors/steering.h"

namespace hordewire {
namespace {

/// This many neighbours suit any sample, and are so few that a pile does not make explaining slow.
constexpr size_t kMostNeighbors = 4096;

/// Copies the agent, and those that its behaviours may look at.
Crowd neighborhood(const Crowd& crowd, size_t agent, const Profile& profile) {
  double radius = 0;
  for (const Behavior* behavior : behaviors()) {
    if (behavior->sense_radius) radius = std::max(radius, behavior->sense_radius(profile));
  }
  const Rect near = Rect::around(get(crowd.position, agent), radius);
  std::vector<uint32_t> indices;
  for (uint32_t i = 0; i < crowd.size(); ++i) {
    if (i == agent || i == crowd.enemy_of(agent) ||
        (indices.size() < kMostNeighbors && near.contains(get(crowd.position, i))))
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

/// Adds what planning and steering have decided.
void explain_course(const Agent& self, const Traffic& traffic, Explanation& explanation) {
  const Crowd& crowd = self.crowd;
  const int32_t word = crowd.passage_of(self.index);
  const CellCosts* costs = traffic.costs(FlowFieldKey::size_of(self.profile));
  explanation.state =
      crowd.is_crossing(self.index) ? AgentState::kCrossing : crowd.state_of(self.index);
  explanation.detour = passage::kAside.get(word) ? Detour::kMakingWay : crowd.detour_of(self.index);
  explanation.add("holds_slot", slot::kHeld.get(crowd.slot[self.index]) != 0);
  explanation.add("right_of_way", 1.0 * passage::kPriority.get(word) / passage::kPriorityScale);
  explanation.add("ground_cost", costs ? 1.0 * costs->at(self.cell()) / CellCosts::kOpen : 1);
  if (crowd.course_of(self.index) != Course::kDirect)
    explanation.add("route_point", get(crowd.waypoint, self.index));
}

}  // namespace

Explanation explain_agent(const WorldState& state, const Pipeline& pipeline, size_t agent) {
  Crowd few = neighborhood(state.crowd, agent, state.profiles[state.crowd.profile_of(agent)]);
  const auto profiles = std::make_unique<Profiles>(state.profiles);
  profiles->refresh();
  Targets targets = state.targets;
  targets.survey(state.level);
  TargetTable table;
  table.fill(targets);

  Scratch scratch;
  scratch.fit(few);
  Rows rows;
  Workers workers(1);
  rows.sort(few, profiles->row_height(), scratch.columns(), pipeline.simd(), workers);
  scratch.pad(few);
  Removals ignored_removals;
  const Step step{few,
                  scratch,
                  rows,
                  *profiles,
                  targets,
                  table,
                  state.level,
                  state.patrols,
                  pipeline.fronts(),
                  workers,
                  pipeline.simd(),
                  ignored_removals,
                  state.settings.step_seconds(),
                  pipeline.steps(),
                  pipeline.hashed_seed(),
                  /*is_rehearsal=*/true};

  if (may_fight(step)) track_enemies(step);
  if (few[kOrder].allocated()) few.enable_all(few.waypoint, few.passage);
  AgentEvents ignored_events;
  Planner(pipeline.planner())
      .plan(step, pipeline.flow_fields(), pipeline.traffic(), ignored_events);
  sense(step);
  const uint32_t* ids = few.id.data();
  const Agent self(step, std::find(ids, ids + few.size(), state.crowd.id[agent]) - ids);

  Explanation explanation{.target = self.target_index(),
                          .awareness = few.awareness_of(self.index),
                          .nearer_agents = count_nearer(state.crowd, self)};
  explain_steering(step, self.index, explanation);
  for (const Behavior* behavior : behaviors()) {
    if (behavior->explain) behavior->explain(self, explanation);
  }
  std::vector<HeadingSum> sums(targets.span());
  steer(step, {0, few.size()}, sums.data());
  explain_course(self, pipeline.traffic(), explanation);
  return explanation;
}

}  // namespace hordewire
