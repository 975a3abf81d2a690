#pragma once

#include "sim/behaviors/path_follower.h"

namespace hordewire {

/// The target that an agent would chase, mostly by straight lines. For one that always knows where
/// every target is, `PathFollower::plan_chase` may then find another that is nearer by route.
uint16_t choose_target(const Agent& self, PathFollower& follower);

/// Call this after an agent has planned, with the target that it had before. One member of a party
/// may offer it a slot further out, from where it is shared out to another, which draws it in
/// again. So each switch counts against it while the party stands still, and in the end it stays.
void count_switch_in_party(const Agent& self, uint16_t before);

/// Returns the target that interrupts an order to fight: one that the agent sees, or if it has no
/// eyes of its own, one in range that it has a clear way to.
uint16_t target_on_the_way(const Agent& self);

/// Goes by straight lines, and returns nobody if there is no such target.
uint16_t nearest_hostile_target(const Agent& self);

/// An agent goes after a target that it is not hostile to only when assigned to it, as a pet is.
inline bool may_chase(const Agent& self, uint16_t target) {
  return self.step.targets[target].active &&
         (self.is_hostile_to(target) || self.assigned_target() == target);
}

}  // namespace hordewire
