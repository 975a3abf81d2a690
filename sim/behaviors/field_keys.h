#pragma once

#include "sim/nav/flow_field_key.h"
#include "sim/state/agent.h"

namespace hordewire {

/// Names the flow fields that one agent would follow. It needs no step, so queries can use it too.
struct FieldKeys {
  static FieldKeys of(const Agent& self) {
    return {self.crowd, self.step.profiles, self.step.targets, self.step.level, self.index};
  }

  /// Whether routes, and not straight lines, decide between the agent's enemy agents and its
  /// targets. Both are then sources of the one field that it follows.
  bool weighs_by_route() const {
    return profiles.has_enemies(crowd.profile_of(agent)) && profile().routing.enabled &&
           level.view(profile().view).blocks_anything() && profile().pursues() &&
           !profile().perceives() && order_word(crowd, agent) == 0 &&
           assigned_target_of(crowd, targets, agent) == Targets::kNone &&
           targets.any_is_of(profile().targeting.hostile_to);
  }
  /// The field that leads to `target`, which may be one of `FlowFieldKey`'s stand-ins.
  FlowFieldKey to(uint16_t target, uint16_t side = 0) const {
    FlowFieldKey key = without_breaking(target);
    key.side = side;
    if (!level.view(profile().view).has_breakables() || !profile().breaks_obstacles() || escorts())
      return key;
    key.toll = FlowFieldKey::toll_of(profiles.metres_per_health(crowd.profile_of(agent)));
    if (!targets.are_all_of(profile().targeting.hostile_to)) key.side = profile().side;
    return key;
  }
  FlowFieldKey to_nearest_target() const {
    return to(FlowFieldKey::kNearest,
              targets.are_all_of(profile().targeting.hostile_to) ? 0 : profile().side);
  }
  FlowFieldKey for_chase() const {
    if (weighs_by_route()) return for_march();
    if (assigned_target_of(crowd, targets, agent) == Targets::kNone && !profile().perceives())
      return to_nearest_target();
    return to(targets.active().size() > 1 ? crowd.target_of(agent) : FlowFieldKey::kNearest);
  }
  FlowFieldKey for_march() const {
    return to(weighs_by_route() ? FlowFieldKey::kAnyEnemy : FlowFieldKey::kEnemies, profile().side);
  }
  FlowFieldKey to_place(Spot place) const {
    return at(without_breaking(FlowFieldKey::kPlace), place);
  }
  /// Requires an order to go somewhere. Only a `move_to` is worth breaking things for.
  FlowFieldKey for_order() const {
    const bool breaks = order_kind(crowd, agent) == Order::kMoveTo;
    return at(
        breaks ? to(FlowFieldKey::kDestination) : without_breaking(FlowFieldKey::kDestination),
        ordered_place(crowd, agent));
  }
  FlowFieldKey away_from(Vec2 place, uint16_t metres) const {
    FlowFieldKey key = at(without_breaking(FlowFieldKey::kAway), {place});
    key.away_m = metres;
    return key;
  }

  const Crowd& crowd;
  const Profiles& profiles;
  const Targets& targets;
  const Level& level;
  size_t agent;

 private:
  const Profile& profile() const { return profiles[crowd.profile_of(agent)]; }
  bool escorts() const {
    const uint16_t assigned = assigned_target_of(crowd, targets, agent);
    return assigned != Targets::kNone &&
           (order_word(crowd, agent) != 0 || !profile().is_hostile_to(targets[assigned].team));
  }
  FlowFieldKey without_breaking(uint16_t target) const {
    FlowFieldKey key{.size = FlowFieldKey::size_of(profile()),
                     .target = target,
                     .terrain = level.terrain_of(crowd.profile_of(agent))};
    if (const auto user =
            level.has_links() ? level.links().user_of(crowd.profile_of(agent)) : std::nullopt) {
      key.link_user = *user;
      key.set_speed(profile().movement.max_speed);
    }
    return key;
  }
  static FlowFieldKey at(FlowFieldKey key, Spot place) {
    key.set_place(place);
    return key;
  }
};

}  // namespace hordewire
