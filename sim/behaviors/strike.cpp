#include "sim/behaviors/strike.h"

#include <algorithm>
#include <tuple>

#include "sim/behaviors/reach.h"
#include "sim/state/agent.h"
#include "sim/state/health.h"

namespace hordewire {
namespace {

void enable_actions(Crowd& crowd) {
  crowd.enable_all(crowd.action, crowd.action_began, crowd[kActionEnds], crowd[kCooldownEnds]);
}

/// Returns what the agent would strike now, as `striking` has it.
uint16_t would_strike(const Agent& self) {
  if (self.quarry() >= quarry::kFirstAgent) return action::kAtEnemy;
  if (self.quarry() == quarry::kBarricade) return action::kAtBarricade;
  return self.crowd.is_informed(self.index) && self.is_hostile_to(self.target_index())
             ? self.target_index()
             : Targets::kNone;
}

bool is_still_there(const Agent& self, uint16_t what) {
  if (what < action::kAtEnemy) return self.step.targets[what].active && self.is_hostile_to(what);
  if (what == action::kAtBarricade) return self.quarry() == quarry::kBarricade;
  const std::optional<size_t> enemy = self.crowd.enemy_of(self.index);
  return enemy && self.crowd.id[*enemy] == self.crowd[kVictim][self.index];
}

bool can_strike(const Agent& self, uint16_t what) {
  if (!is_still_there(self, what) || self.crowd.is_crossing(self.index)) return false;
  if (what == action::kAtEnemy) {
    const size_t enemy = *self.crowd.enemy_of(self.index);
    const Profile& its = self.step.profile_of(enemy);
    return can_hit(self, self.crowd.spot_of(enemy), its.body.radius, its.view);
  }
  if (what == action::kAtBarricade) {
    const Vec2 point = get(self.crowd.waypoint, self.index);
    return can_hit(self, self.ground_at(Level::short_of(point, self.position))) &&
           self.level.breakable_at(point);
  }
  const Target& target = self.step.targets[what];
  return can_hit(self, self.nearest_point_of(target), target.outline ? 0 : target.radius);
}

void deal_damage(const Agent& self, uint16_t what, std::vector<Blow>& blows) {
  const float damage = self.profile.strike.damage;
  if (damage == 0) return;
  if (what == action::kAtEnemy) {
    const size_t enemy = *self.crowd.enemy_of(self.index);
    if (wound(self.crowd, enemy, self.step.profile_of(enemy), damage))
      self.step.removals.add(enemy, kKilled);
    return;
  }
  const std::optional<uint32_t> obstacle =
      what == action::kAtBarricade ? self.level.breakable_at(get(self.crowd.waypoint, self.index))
                                   : self.step.targets[what].outline;
  if (obstacle && self.level.obstacle(*obstacle).health > 0) blows.push_back({*obstacle, damage});
}

void enter(int32_t& word, Action phase, uint16_t target) {
  action::kPhase.set(word, phase);
  action::kTarget.set(word, target);
  action::kQueued.set(word, false);
}

void advance(const Agent& self, TickClock clock, AgentEvents& events, std::vector<Blow>& blows) {
  Crowd& crowd = self.crowd;
  const size_t i = self.index;
  int32_t& word = crowd.action[i];
  const uint16_t target = striking(crowd, i);
  const Profile::Strike& strike = self.profile.strike;
  if (crowd.action_of(i) == Action::kWindup &&
      (clock.has_come(crowd[kActionEnds][i]) || !is_still_there(self, target))) {
    const bool lands = can_strike(self, target);
    events.emplace_back(lands ? AgentEvent::kStrikeLanded : AgentEvent::kStrikeCancelled, crowd, i,
                        target);
    if (lands) deal_damage(self, target, blows);
    enter(word, Action::kRecovery, target);
    crowd[kActionEnds][i] = clock.after(strike.recovery);
    crowd[kCooldownEnds][i] = clock.after(strike.recovery + strike.cooldown);
    action::kCooling.set(word, true);
  }
  const bool leaves_queue =
      action::kQueued.get(word) && (target != would_strike(self) || !can_strike(self, target));
  if (leaves_queue ||
      (crowd.action_of(i) != Action::kNone && clock.has_come(crowd[kActionEnds][i]))) {
    enter(word, Action::kNone, Targets::kNone);
  }
  if (clock.has_come(crowd[kCooldownEnds][i])) action::kCooling.set(word, false);
}

/// An agent that is striking, or waiting to. Sorted, each victim's and profile's are together, the
/// strikers first and then the longest waiting.
struct Attacker {
  uint16_t target;
  /// Tells enemies apart, and barricades.
  uint64_t victim;
  size_t profile;
  bool waits;
  int32_t since;  // Ticks from now, so at most 0.
  uint32_t id;
  size_t index;
  auto operator<=>(const Attacker&) const = default;
};

/// Lists an agent that is striking or waiting, unless it can make no difference to anybody's turn.
void list_attacker(const Agent& self, TickClock clock, std::vector<Attacker>& attackers) {
  const Crowd& crowd = self.crowd;
  const size_t i = self.index;
  const uint16_t what = striking(crowd, i);
  const bool waits = action::kQueued.get(crowd.action[i]) != 0;
  uint64_t victim = 0;
  if (what >= action::kAtEnemy && !is_still_there(self, what)) return;
  if (what == action::kAtEnemy) {
    const size_t enemy = *crowd.enemy_of(i);
    const Scratch& scratch = self.step.scratch;
    if (!waits &&
        scratch.melee_mob[enemy] + scratch.ranged_mob[enemy] <= self.profile.strike.max_attackers)
      return;
    victim = crowd.id[enemy];
  } else if (what == action::kAtBarricade) {
    const std::optional<uint32_t> obstacle = self.level.breakable_at(get(crowd.waypoint, i));
    victim = obstacle ? self.step.level.order_of(*obstacle) : 0;
  }
  attackers.push_back({what, victim, crowd.profile_of(i), waits,
                       static_cast<int32_t>(crowd.action_began[i] - clock.now), crowd.id[i], i});
}

void queue_if_in_reach(const Agent& self, uint16_t what, TickClock clock,
                       std::vector<Attacker>& attackers) {
  Crowd& crowd = self.crowd;
  if (!self.profile.strike.enabled || would_strike(self) != what) return;
  if (what == action::kAtEnemy) crowd[kVictim][self.index] = crowd.id[*crowd.enemy_of(self.index)];
  if (!can_strike(self, what)) return;
  action::kQueued.set(crowd.action[self.index], true);
  action::kTarget.set(crowd.action[self.index], what);
  crowd.action_began[self.index] = clock.now;
  list_attacker(self, clock, attackers);
}

void queue_newcomers(const Step& step, TickClock clock, std::vector<Attacker>& attackers) {
  Crowd& crowd = step.crowd;
  double longest_reach = 0;
  for (const size_t index : step.profiles.in_use()) {
    const Profile& profile = step.profiles[index];
    if (profile.strike.enabled)
      longest_reach = std::max(longest_reach, profile.reach_from_centre());
  }
  if (longest_reach == 0) return;
  for (const uint16_t index : step.targets.active()) {
    const Target& target = step.targets[index];
    const Rect body = target.outline ? step.level.obstacle(*target.outline).shape.bounds()
                                     : Rect::around(target.position, target.radius);
    step.rows.for_each_in(body.grown(longest_reach + step.longest_stride()), [&](size_t i) {
      if (crowd.action[i] == 0 && crowd.target_of(i) == index)
        queue_if_in_reach(Agent(step, i), index, clock, attackers);
    });
  }
  for (size_t i = 0; crowd.quarry.allocated() && i < crowd.size(); ++i) {
    if (crowd.quarry[i] < quarry::kBarricade || crowd.action[i] != 0) continue;
    const Agent self(step, i);
    if (const uint16_t what = would_strike(self); what >= action::kAtEnemy)
      queue_if_in_reach(self, what, clock, attackers);
  }
}

void take_turns(const Step& step, TickClock clock, std::vector<Attacker>& attackers,
                AgentEvents& events) {
  Crowd& crowd = step.crowd;
  std::ranges::sort(attackers);
  uint32_t place = 0;
  for (size_t n = 0; n < attackers.size(); ++n, ++place) {
    const Attacker& who = attackers[n];
    const auto turn_of = [](const Attacker& one) {
      return std::tuple(one.target, one.victim, one.profile);
    };
    if (n > 0 && turn_of(who) != turn_of(attackers[n - 1])) place = 0;
    const Profile::Strike& strike = step.profiles[who.profile].strike;
    if (!who.waits || place >= strike.max_attackers) continue;
    enter(crowd.action[who.index], Action::kWindup, who.target);
    crowd.action_began[who.index] = clock.now;
    crowd[kActionEnds][who.index] = clock.after(strike.windup);
    events.emplace_back(AgentEvent::kStrikeStarted, crowd, who.index, who.target);
  }
}

}  // namespace

void run_strikes(const Step& step, TickClock clock, AgentEvents& events, std::vector<Blow>& blows) {
  Crowd& crowd = step.crowd;
  if (crowd.size() == 0) return;
  if (step.profiles.any_in_use([](const Profile& profile) { return profile.strike.enabled; }))
    enable_actions(crowd);
  if (!crowd.action.allocated()) return;
  std::vector<Attacker> attackers;
  const std::span words(crowd.action.data(), crowd.size());
  for (auto at = words.begin();
       (at = std::find_if(at, words.end(), std::identity())) != words.end(); ++at) {
    const auto i = static_cast<size_t>(at - words.begin());
    const Agent self(step, i);
    advance(self, clock, events, blows);
    if (striking(crowd, i) != Targets::kNone) list_attacker(self, clock, attackers);
  }
  queue_newcomers(step, clock, attackers);
  take_turns(step, clock, attackers, events);
}

void cancel_strike(Crowd& crowd, size_t agent, AgentEvents& events) {
  const uint16_t target = striking(crowd, agent);
  if (target == Targets::kNone) return;
  if (crowd.action_of(agent) == Action::kWindup)
    events.emplace_back(AgentEvent::kStrikeCancelled, crowd, agent, target);
  enter(crowd.action[agent], Action::kNone, Targets::kNone);
}

void drop_quarry(Crowd& crowd, size_t agent, AgentEvents& events) {
  if (crowd.quarry_of(agent) == quarry::kNone) return;
  if (striking(crowd, agent) >= action::kAtEnemy && crowd.action_of(agent) != Action::kRecovery)
    cancel_strike(crowd, agent, events);
  crowd.quarry[agent] = quarry::kNone;
  traits::kCourse.set(crowd.traits[agent], Course::kDirect);
  traits::kReplan.set(crowd.traits[agent], true);
}

void stun(Crowd& crowd, size_t agent, float seconds, TickClock clock, AgentEvents& events) {
  enable_actions(crowd);
  if (seconds == 0) {
    if (crowd.action_of(agent) == Action::kStunned)
      enter(crowd.action[agent], Action::kNone, Targets::kNone);
    return;
  }
  cancel_strike(crowd, agent, events);
  enter(crowd.action[agent], Action::kStunned, Targets::kNone);
  crowd.action_began[agent] = clock.now;
  crowd[kActionEnds][agent] = clock.after(seconds);
  set(crowd.velocity, agent, {});
  crowd.stalled[agent] = 0;
}

namespace {

void adopt_strike(Crowd& crowd, size_t agent, const Profile& profile, AgentEvents& events) {
  if (!profile.strike.enabled) cancel_strike(crowd, agent, events);
}

}  // namespace

constinit const Behavior kStrike{.adopt_profile = adopt_strike};

}  // namespace hordewire
