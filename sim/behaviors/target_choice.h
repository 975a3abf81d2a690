#pragma once

#include "sim/behaviors/routing.h"

namespace hordewire {

/// The target that an agent would chase, mostly by straight lines. For one that always knows where
/// every target is, `Router::plan_chase` may then find another that is nearer by route.
uint16_t choose_target(const Agent& self, Router& router);

}  // namespace hordewire
