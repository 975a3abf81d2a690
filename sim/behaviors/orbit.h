#pragma once

#include "sim/state/agent.h"

namespace hordewire {

/// Draws an orbit in far enough to pass inside the obstacles ahead, and reverses it where there is
/// no room. An orbiter takes no slot, so its place's depth holds that share of the radius, and
/// `kSlotBlocked` the reversal.
void fit_orbit(const Agent& self, bool minds_walls);

}  // namespace hordewire
