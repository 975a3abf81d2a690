#include "sim/behaviors/planner.h"

#include <utility>

#include "sim/behaviors/agenda.h"
#include "sim/behaviors/cadence.h"
#include "sim/behaviors/fighting.h"
#include "sim/behaviors/idle.h"
#include "sim/behaviors/line_of_sight.h"
#include "sim/behaviors/obeying.h"
#include "sim/behaviors/out_of_sight.h"
#include "sim/behaviors/strike.h"
#include "sim/behaviors/target_choice.h"
#include "sim/state/crossing.h"

namespace hordewire {
namespace {

Vigil vigil_of(const Agent& self, bool is_at_half_rate) {
  if (is_at_half_rate || traits::kAsleep.get(self.traits)) return Vigil::kAsleep;
  return self.crowd.stalled[self.index] > kSettleDelaySeconds ? Vigil::kDrowsy : Vigil::kAwake;
}

Awareness perceive(const Agent& self, bool fresh, AgentEvents& events) {
  const bool lost = is_lost(self);
  const bool hidden = self.profile.line_of_sight.enabled && !watch(self, lost, fresh, events);
  return lost ? Awareness::kLost : hidden ? Awareness::kHidden : Awareness::kInformed;
}

/// Plans for an agent that has a quarry. Returns false if it has to think about its target too.
bool think_of_quarry(const Agent& self, bool has_turn, PathFollower& follower) {
  int32_t& quarry = self.crowd.quarry[self.index];
  if (quarry::is_an_obstacle(quarry)) {
    if (!has_turn || is_striking_quarry(self.crowd, self.index)) return true;
    quarry = quarry_behind_obstacle(self);
    traits::kReplan.set(self.traits, true);
    if (quarry == quarry::kNone) return false;
  }
  traits::kReplan.set(self.traits, false);
  if (quarry != quarry::kMarch || !minds_walls(self)) return true;
  if (has_turn) {
    follower.plan_march();
  } else if (reached_waypoint(self.crowd, self.index)) {
    follower.continue_march();
  }
  return true;
}

void think(const Agent& self, bool has_turn, PathFollower& follower, AgentEvents& events) {
  if (self.quarry() != quarry::kNone && think_of_quarry(self, has_turn, follower)) return;
  if (self.has_order()) return obey(self, has_turn, follower, events);
  const int32_t before = self.traits;
  traits::kReplan.set(self.traits, false);
  // Only an agent that always knows where every target is can ask which is nearest by route.
  const bool by_route = minds_walls(self) && self.profile.pursues() && !self.profile.perceives();
  const bool routine = traits::kReplan.get(before) == 0 && !self.step.targets.set_changed();
  if (by_route && routine && follower.keeps_course()) return;
  const uint16_t wanted = has_turn ? choose_target(self, follower) : self.target_index();
  if (!by_route || wanted == Targets::kNone || !may_chase(self, self.target_index()))
    self.chase(wanted);
  const bool switched = self.target_index() != traits::kTarget.get(before);
  if (switched) forget_sight(self.crowd, self.index, events);
  const bool fresh = switched || traits::kReplan.get(before) != 0;
  const Awareness awareness =
      self.profile.perceives() ? perceive(self, fresh, events) : Awareness::kInformed;
  traits::kAwareness.set(self.traits, awareness);
  has_turn |= traits::kAwareness.get(before) != static_cast<int32_t>(awareness);

  if (!self.crowd.is_informed(self.index) || !self.profile.pursues())
    return run_idle_behavior(self, has_turn, follower, events);
  leave_patrol(self);
  if (has_turn) {
    follower.plan_chase(wanted);
  } else if (reached_waypoint(self.crowd, self.index)) {
    follower.continue_chase();
  } else {
    return;
  }
  if (minds_walls(self)) follower.discount_dithering();
}

}  // namespace

void Planner::plan(const Step& step, const FlowFieldCache& flow_fields, const Traffic& traffic,
                   AgentEvents& events) {
  Crowd& crowd = step.crowd;
  bool watchers = crowd[kPatrol].allocated();
  bool walls = false;
  for (const size_t index : step.profiles.in_use()) {
    const Profile& profile = step.profiles[index];
    watchers |= profile.perceives();
    walls |= profile.routing.enabled && step.level.blocks_anything();
    if (profile.line_of_sight.enabled)
      crowd.enable_all(crowd[kSeenTarget], crowd[kLastSeen], crowd[kSearchSecondsLeft]);
    if (profile.line_of_sight.enabled && step.level.floors()) crowd.enable(crowd[kLastSeenZ]);
  }
  const bool everybody = std::exchange(had_walls_, walls) != walls || step.targets.set_changed();
  const bool staggered = walls || watchers || step.targets.active().size() > 1 ||
                         crowd.quarry.allocated() || crowd[kOrder].allocated();
  if (!std::exchange(replans_requested_, false) && !everybody && !staggered) return;
  if (walls || watchers) crowd.enable(crowd.waypoint);
  if (step.level.has_links()) enable_crossing(crowd);
  if (walls || crowd[kPatrol].allocated()) crowd.enable(crowd.passage);
  if (walls && crowd.size() >= PlanTurns::kLargeCrowd) crowd.enable(crowd[kPlanPhase]);

  const PlanTurns turns(step);
  const Agenda agenda{.step = step,
                      .turns = turns,
                      .is_everybodys_turn = everybody,
                      .sleepers_may_doze = !everybody && !flow_fields.has_recent_changes(),
                      .has_routes = walls,
                      .has_watchers = watchers};
  outputs_.resize(Workers::range_count(crowd.size()));
  std::vector<Navigation> navigations;
  navigations.reserve(outputs_.size());
  for (Output& output : outputs_)
    navigations.emplace_back(step, flow_fields, traffic, output.demands);
  for_each_agent(
      step, [](const Profile&) { return true; }, agenda,
      [&](const Agent& agent) {
        if (crowd.is_crossing(agent.index)) return;
        Output& output = outputs_[agent.index / Workers::kRangeSize];
        const uint16_t before = agent.target_index();
        const size_t demands_before = output.demands.size();
        PathFollower follower(agent, navigations[agent.index / Workers::kRangeSize]);
        think(agent, agenda.has_turn(agent.index) != 0, follower, output.events);
        turns.set_cadence(agent.index, cadence_of(agent, turns));
        for (FlowFieldDemand& demand : std::span(output.demands).subspan(demands_before))
          demand.vigil = vigil_of(agent, turns.is_at_half_rate(agent.index));
        count_switch_in_party(agent, before);
      },
      {&crowd.position.x, &crowd.position.y, &crowd[kPatrolPoint], &crowd[kPatrolWait],
       &crowd[kSeenTarget], &crowd[kSearchSecondsLeft], &crowd[kLeadMemory], &crowd.stalled,
       &crowd.slot, &crowd.waypoint.x, &crowd.waypoint.y, &crowd.passage, &crowd.wall_clearance,
       &crowd[kOrderPlace].x, &crowd[kOrderPlace].y, &crowd[kOrderOffset].x,
       &crowd[kOrderOffset].y});
  for (Output& output : outputs_) {
    events.insert(events.end(), output.events.begin(), output.events.end());
    output.events.clear();
  }
}

void Planner::report_demands(const Step& step, FlowFieldCache& flow_fields, Traffic& traffic) {
  for (Output& output : outputs_) {
    flow_fields.demand(step.level, output.demands);
    traffic.demand(output.demands, step.number);
    output.demands.clear();
  }
}

}  // namespace hordewire
