#include "sim/behaviors/target_choice.h"

#include "sim/behaviors/line_of_sight.h"
#include "sim/behaviors/out_of_sight.h"
#include "sim/behaviors/waking.h"
namespace hordewire {
namespace {

// Another target must be this much nearer, so that nobody dithers between two.
constexpr double kSwitchGainM = 1;
constexpr double kSwitchShare = 0.9;
/// A chaser that is held up for this long, this far behind the first ring of every member of a
/// party, takes its share.
constexpr float kSharesAfterSeconds = 0.3F;
constexpr double kSharesBeyondRadii = 2;
constexpr double kFightsWithinRadii = 1.5;

uint16_t unless_no_gain(const Agent& self, uint16_t other) {
  if (other == self.target_index() || other == Targets::kNone ||
      !may_chase(self, self.target_index()))
    return other;
  const double to_other = length(self.step.targets[other].position - self.position);
  const double to_present = length(self.target().position - self.position);
  return to_other < kSwitchShare * to_present - kSwitchGainM ? other : self.target_index();
}

bool would_know_of(const Agent& self, uint16_t index) {
  const Target& target = self.step.targets[index];
  return target.active && self.is_hostile_to(index) &&
         !is_lost(self.profile, target.position - self.position) &&
         (!self.profile.line_of_sight.enabled || look_at(self, target) == Sight::kVisible);
}

uint16_t nearest_known(const Agent& self) {
  const Targets& targets = self.step.targets;
  if (self.profile.line_of_sight.enabled && targets.active().size() > 1) {
    const auto visible = [&](uint16_t index) {
      return self.is_hostile_to(index) && look_at(self, targets[index]) == Sight::kVisible;
    };
    const uint16_t seen =
        targets.nearest_if(self.position, self.profile.line_of_sight.max_distance, visible);
    if (seen != Targets::kNone)
      return visible(self.target_index()) ? unless_no_gain(self, seen) : seen;
    if (may_chase(self, self.target_index()) && is_searching(self)) return self.target_index();
  }
  const Target& present = self.target();
  if (may_chase(self, self.target_index()) &&
      4 * length_sq(present.position - self.position) < present.apart * present.apart)
    return self.target_index();
  return unless_no_gain(self, nearest_hostile_target(self));
}

/// In a first ring an agent fights whoever is nearest. Behind those, the members of a party get
/// equal shares of the crowd, and so the one at the back is pressed as hard as the one in front.
uint16_t share_out(const Agent& self, uint16_t nearest) {
  const Targets& targets = self.step.targets;
  const std::span<const uint16_t> party = targets.party_of(self.target_index());
  if (party.empty() || targets.party_of(nearest).data() != party.data()) return nearest;
  const Target& closest = targets[targets.nearest(self.position)];
  const double beyond = length(closest.position - self.position) - closest.radius -
                        self.profile.body.radius - self.profile.surround.standoff;
  if (beyond < kFightsWithinRadii * self.profile.body.radius) return nearest;
  const uint16_t own = party[scramble(self.crowd.id[self.index]) % party.size()];
  const bool keeps = own == self.target_index();
  const bool takes = beyond > kSharesBeyondRadii * self.profile.body.radius &&
                     self.crowd.stalled[self.index] > kSharesAfterSeconds &&
                     self.crowd.passage.allocated() && can_be_woken(self.crowd, self.index);
  return (keeps || takes) && would_know_of(self, own) ? own : nearest;
}

/// An agent that must perceive its target goes by straight lines, but leaves one that it has no
/// route to, and does not turn to one that is nearer only as the crow flies.
uint16_t prefer_reachable(const Agent& self, uint16_t wanted, PathFollower& follower) {
  const uint16_t present = self.target_index();
  if (!self.crowd.is_informed(self.index) || !self.profile.pursues()) return wanted;
  const bool stranded = self.crowd.course_of(self.index) == Course::kStranded;
  if (wanted == present ? !stranded : has_clear_way(self, self.step.targets[wanted])) return wanted;
  const uint16_t by_route = follower.nearest_by_route();
  if (by_route == wanted || would_know_of(self, by_route)) return by_route;
  return !stranded && would_know_of(self, present) ? present : wanted;
}

}  // namespace

uint16_t nearest_hostile_target(const Agent& self) {
  const Targets& targets = self.step.targets;
  if (self.is_hostile_to_every_target()) return targets.nearest(self.position);
  if (!targets.any_is_of(self.profile.targeting.hostile_to)) return Targets::kNone;
  return targets.nearest_if(self.position, Rect::kInfinity,
                            [&](uint16_t index) { return self.is_hostile_to(index); });
}

uint16_t target_on_the_way(const Agent& self) {
  const Targets& targets = self.step.targets;
  const Profile::LineOfSight& eyes = self.profile.line_of_sight;
  const double range = eyes.enabled ? eyes.max_distance : self.profile.targeting.range;
  const auto counts = [&](uint16_t index) {
    return would_know_of(self, index) && (eyes.enabled || has_clear_way(self, targets[index]));
  };
  if (length(self.target().position - self.position) < kEscapeShare * range &&
      counts(self.target_index()))
    return self.target_index();
  return targets.nearest_if(self.position, range, counts);
}

uint16_t choose_target(const Agent& self, PathFollower& follower) {
  if (const uint16_t assigned = self.assigned_target()) return assigned;
  const uint16_t wanted = share_out(self, nearest_known(self));
  const bool has_choice = self.step.targets.active().size() > 1;
  return has_choice && self.profile.perceives() && minds_walls(self)
             ? prefer_reachable(self, wanted, follower)
             : wanted;
}

void count_switch_in_party(const Agent& self, uint16_t before) {
  const Targets& targets = self.step.targets;
  const std::span<const uint16_t> party = targets.party_of(before);
  if (party.empty() || !self.crowd.passage.allocated()) return;
  if (!targets.is_still(before)) return passage::kWakeCount.set(self.crowd.passage[self.index], 0);
  if (self.target_index() != before) count_waking(self.crowd, self.index);
}

}  // namespace hordewire
