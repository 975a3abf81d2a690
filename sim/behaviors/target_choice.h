#pragma once

#include "sim/behaviors/path_follower.h"

namespace hordewire {

/// The target that an agent would chase, mostly by straight lines. For one that always knows where
/// every target is, `PathFollower::plan_chase` may then find another that is nearer by route.
uint16_t choose_target(const Agent& self, PathFollower& follower);

}  // namespace hordewire
