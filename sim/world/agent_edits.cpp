#include "sim/world/agent_edits.h"

#include "sim/behaviors/line_of_sight.h"
#include "sim/behaviors/strike.h"
#include "sim/level/box_index.h"
#include "sim/motion/move.h"
#include "sim/state/health.h"

namespace hordewire {
namespace {

void change_profile(WorldState& state, size_t agent, size_t profile) {
  Crowd& crowd = state.crowd;
  if (crowd.profile_of(agent) == profile) return;
  const Profile& before = state.profiles[crowd.profile_of(agent)];
  state.profiles.count_agents(crowd.profile_of(agent), -1);
  state.profiles.count_agents(profile, 1);
  traits::kProfile.set(crowd.traits[agent], profile);
  crowd.slot[agent] = slot::fallback(crowd.id[agent]);
  cancel_strike(crowd, agent, state.agent_events);
  adopt_profile(state, agent, before);
}

void teleport(WorldState& state, size_t agent, const Location& position) {
  Crowd& crowd = state.crowd;
  const Profile& profile = state.profiles[crowd.profile_of(agent)];
  const Level& level = state.level.view(profile.view);
  crowd.stand(agent,
              level.put_down(level.locate(position, crowd.z_of(agent)), profile.body.radius));
  if (crowd.state_of(agent) == AgentState::kCrossing)
    traits::kState.set(crowd.traits[agent], AgentState::kIdle);
  crowd.note_jump(agent);
  set(crowd.velocity, agent, {});
  set(crowd.moved, agent, {});
  if (crowd[kKnockback].allocated()) set(crowd[kKnockback], agent, {});
  crowd.stalled[agent] = 0;
}

/// Has an agent let go of whatever it is after.
void break_off(WorldState& state, size_t agent) {
  Crowd& crowd = state.crowd;
  cancel_strike(crowd, agent, state.agent_events);
  drop_quarry(crowd, agent, state.agent_events);
  forget_sight(crowd, agent, state.agent_events);
  traits::kTarget.set(crowd.traits[agent], Targets::kNone);
  slot::kHeld.set(crowd.slot[agent], false);
}

}  // namespace

void flag_for_replan(Crowd& crowd, size_t agent) {
  traits::kReplan.set(crowd.traits[agent], true);
  if (crowd.wall_clearance.allocated()) crowd.wall_clearance[agent] = 0;
}

void adopt_profile(WorldState& state, size_t agent, const Profile& before) {
  Crowd& crowd = state.crowd;
  const Profile& profile = state.profiles[crowd.profile_of(agent)];
  crowd.stalled[agent] = 0;  // A settled agent would not act on the change.
  if (crowd.passage.allocated()) crowd.passage[agent] = 0;
  for (const Behavior* behavior : behaviors()) {
    if (behavior->adopt_profile) behavior->adopt_profile(crowd, agent, profile, state.agent_events);
  }
  keep_health_share(crowd, agent, profile, before.health.max);
  // A flyer that has lost its wings may be over a wall.
  const Spot position = crowd.spot_of(agent);
  if (before.body.passes_tags != profile.body.passes_tags && !crowd.is_crossing(agent) &&
      state.level.view(profile.view)
          .on_floor(crowd.floor_of(agent))
          .is_trapped(position, profile.body.radius))
    teleport(state, agent, {position, position.z});
  flag_for_replan(crowd, agent);
}

void apply_update(WorldState& state, std::span<const uint32_t> agents, const AgentUpdate& update) {
  Crowd& crowd = state.crowd;
  const uint32_t patrol =
      update.patrol ? state.patrols.add(
                          state.level.located(*update.patrol, crowd.z_of(agents.front())), crowd)
                    : Patrols::kNone;
  const TickClock clock{static_cast<uint32_t>(state.tick), state.settings.tick_hz};
  if (update.target) crowd.enable(crowd.assigned_target);
  if (update.user_data) crowd.enable(crowd.user_data);
  if (update.speed_scale) crowd.enable(crowd.speed_scale_offset);
  const float step_seconds = state.settings.step_seconds();
  if (update.speed_seconds > 0)
    crowd.enable_all(crowd[kSpeedStepsLeft], crowd[kLastingSpeedOffset]);
  for (const uint32_t i : agents) {
    if (update.user_data) crowd.user_data[i] = *update.user_data;
    if (update.profile) change_profile(state, i, *update.profile);
    if (update.target) crowd.assigned_target[i] = *update.target;
    if (update.position) teleport(state, i, *update.position);
    if (update.facing_turns) crowd.facing[i] = static_cast<float>(*update.facing_turns);
    if (update.stun_seconds) stun(crowd, i, *update.stun_seconds, clock, state.agent_events);
    if (update.speed_seconds > 0 && crowd[kSpeedStepsLeft][i] == 0)
      crowd[kLastingSpeedOffset][i] = crowd.speed_scale_offset[i];
    if (update.speed_scale) crowd.speed_scale_offset[i] = *update.speed_scale - 1;
    if (update.speed_scale && crowd[kSpeedStepsLeft].allocated())
      crowd[kSpeedStepsLeft][i] =
          update.speed_seconds > 0 ? steps_for(update.speed_seconds, step_seconds) : 0;
    if (update.order && update.order->kind != Order::kNone) break_off(state, i);
    if (update.health) set_health(crowd, i, state.profiles[crowd.profile_of(i)], *update.health);
    if (update.target || update.position) drop_quarry(crowd, i, state.agent_events);
    if (update.target || update.position || update.patrol) flag_for_replan(crowd, i);
  }
  if (update.patrol) start_patrol(crowd, state.profiles, agents, patrol);
  if (update.order)
    give_order(crowd, state.profiles, state.level, agents, *update.order, step_seconds);
}

void release_target(WorldState& state, uint16_t target) {
  Crowd& crowd = state.crowd;
  for (size_t i = 0; i < crowd.size(); ++i) {
    if (crowd.assigned_target.allocated() && crowd.assigned_target[i] == target)
      crowd.assigned_target[i] = Targets::kNone;
    stop_following(crowd, i, target);
    if (striking(crowd, i) == target) cancel_strike(crowd, i, state.agent_events);
    if (crowd.target_of(i) != target) continue;
    drop_quarry(crowd, i, state.agent_events);
    forget_sight(crowd, i, state.agent_events);
    traits::kTarget.set(crowd.traits[i], Targets::kNone);
    flag_for_replan(crowd, i);
  }
}

void release_obstacles(WorldState& state, std::span<const Rect> areas) {
  Crowd& crowd = state.crowd;
  if (!crowd.quarry.allocated() || areas.empty()) return;
  BoxIndex index;
  for (uint32_t i = 0; i < areas.size(); ++i) index.insert(i, areas[i].grown(Level::kRayRadiusM));
  for (size_t i = 0; i < crowd.size(); ++i) {
    if (!quarry::is_an_obstacle(crowd.quarry[i])) continue;
    const Vec2 aim = get(crowd.waypoint, i);
    if (index.any_at(aim, [&](uint32_t area) {
          return areas[area].grown(Level::kRayRadiusM).contains(aim);
        }))
      drop_quarry(crowd, i, state.agent_events);
  }
}

void apply_impulse(WorldState& state, std::span<const uint32_t> agents, const Impulse& impulse) {
  Crowd& crowd = state.crowd;
  crowd.enable(crowd[kKnockback]);
  for (const uint32_t i : agents) {
    const Vec2 away = get(crowd.position, i) - impulse.origin.value_or(Vec2{});
    const Vec2 outwards = unit(away == Vec2{} ? slot::direction(crowd.slot[i]) : away);
    const Vec2 push = impulse.origin ? outwards * impulse.strength : impulse.velocity;
    const Vec2 sum =
        get(crowd[kKnockback], i) + push * (1 / state.profiles[crowd.profile_of(i)].body.mass);
    set(crowd[kKnockback], i, clamp_length(sum, kMaxKnockbackSpeed));
  }
}

}  // namespace hordewire
