#include "sim/behaviors/strike.h"

#include <algorithm>
#include <tuple>

#include "sim/state/agent.h"

namespace hordewire {
namespace {

/// An agent comes to rest a hair outside its standoff, which may equal its reach.
constexpr double kReachSlackM = 0.01;

void enable_actions(Crowd& crowd) {
  crowd.enable_all(crowd.action, crowd.action_began, crowd[kActionEnds], crowd[kCooldownEnds]);
}

bool can_hit(const Agent& self, uint16_t index) {
  const Target& target = self.step.targets[index];
  const double reach =
      target.radius + self.profile.body.radius + self.profile.strike.reach + kReachSlackM;
  return target.active && length_sq(target.position - self.position) <= reach * reach &&
         self.step.level.clear_sight(self.position, target.position, {});
}

void enter(int32_t& word, Action phase, uint16_t target) {
  action::kPhase.set(word, phase);
  action::kTarget.set(word, target);
  action::kQueued.set(word, false);
}

void advance(const Agent& self, TickClock clock, AgentEvents& events) {
  Crowd& crowd = self.crowd;
  const size_t i = self.index;
  int32_t& word = crowd.action[i];
  const uint16_t target = striking(crowd, i);
  const Profile::Strike& strike = self.profile.strike;
  if (crowd.action_of(i) == Action::kWindup &&
      (clock.has_come(crowd[kActionEnds][i]) || !self.step.targets[target].active)) {
    events.emplace_back(
        can_hit(self, target) ? AgentEvent::kStrikeLanded : AgentEvent::kStrikeCancelled, crowd, i,
        target);
    enter(word, Action::kRecovery, target);
    crowd[kActionEnds][i] = clock.after(strike.recovery);
    crowd[kCooldownEnds][i] = clock.after(strike.recovery + strike.cooldown);
    action::kCooling.set(word, true);
  }
  const bool leaves_queue =
      action::kQueued.get(word) &&
      (target != self.target_index() || !crowd.is_informed(i) || !can_hit(self, target));
  if (leaves_queue ||
      (crowd.action_of(i) != Action::kNone && clock.has_come(crowd[kActionEnds][i]))) {
    enter(word, Action::kNone, Targets::kNone);
  }
  if (clock.has_come(crowd[kCooldownEnds][i])) action::kCooling.set(word, false);
}

/// An agent that is striking, or waiting to. Sorted, each target's and profile's are together, the
/// strikers first and then the longest waiting.
struct Attacker {
  uint16_t target;
  size_t profile;
  bool waits;
  int32_t since;  // Ticks from now, so at most 0.
  uint32_t id;
  size_t index;
  auto operator<=>(const Attacker&) const = default;
};

Attacker attacker(const Crowd& crowd, size_t i, TickClock clock) {
  return {striking(crowd, i),
          crowd.profile_of(i),
          action::kQueued.get(crowd.action[i]) != 0,
          static_cast<int32_t>(crowd.action_began[i] - clock.now),
          crowd.id[i],
          i};
}

void queue_newcomers(const Step& step, TickClock clock, std::vector<Attacker>& attackers) {
  Crowd& crowd = step.crowd;
  double longest_reach = 0;
  for (const size_t index : step.profiles.in_use()) {
    const Profile& profile = step.profiles[index];
    if (!profile.strike.enabled) continue;
    longest_reach =
        std::max(longest_reach, profile.body.radius + profile.strike.reach + kReachSlackM);
  }
  if (longest_reach == 0) return;
  for (const uint16_t index : step.targets.active()) {
    const Target& target = step.targets[index];
    const double range = target.radius + longest_reach + step.longest_stride();
    step.rows.for_each_in(Rect::around(target.position, range), [&](size_t i) {
      if (crowd.action[i] != 0 || crowd.target_of(i) != index || !crowd.is_informed(i)) return;
      if (!step.profile_of(i).strike.enabled || !can_hit(Agent(step, i), index)) return;
      action::kQueued.set(crowd.action[i], true);
      action::kTarget.set(crowd.action[i], index);
      crowd.action_began[i] = clock.now;
      attackers.push_back(attacker(crowd, i, clock));
    });
  }
}

void take_turns(const Step& step, TickClock clock, std::vector<Attacker>& attackers,
                AgentEvents& events) {
  Crowd& crowd = step.crowd;
  std::ranges::sort(attackers);
  uint32_t place = 0;
  for (size_t n = 0; n < attackers.size(); ++n, ++place) {
    const Attacker& who = attackers[n];
    if (n > 0 && (who.target != attackers[n - 1].target || who.profile != attackers[n - 1].profile))
      place = 0;
    const Profile::Strike& strike = step.profiles[who.profile].strike;
    if (!who.waits || place >= strike.max_attackers) continue;
    enter(crowd.action[who.index], Action::kWindup, who.target);
    crowd.action_began[who.index] = clock.now;
    crowd[kActionEnds][who.index] = clock.after(strike.windup);
    events.emplace_back(AgentEvent::kStrikeStarted, crowd, who.index, who.target);
  }
}

}  // namespace

void run_strikes(const Step& step, TickClock clock, AgentEvents& events) {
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
    advance(Agent(step, i), clock, events);
    if (striking(crowd, i) != Targets::kNone) attackers.push_back(attacker(crowd, i, clock));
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
