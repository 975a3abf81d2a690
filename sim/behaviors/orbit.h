#pragma once

#include "sim/state/agent.h"

namespace hordewire {

/// Draws an orbit in far enough to pass inside the obstacles ahead, and reverses it where it
/// cannot. An orbiter takes no slot, so `slot::kDepth` holds that share of the radius, and
/// `kSlotBlocked` the reversal.
void fit_orbit(const Agent& self, bool minds_walls);

}  // namespace hordewire
