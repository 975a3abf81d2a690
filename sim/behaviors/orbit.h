#pragma once

#include "sim/behaviors/agent.h"

namespace hordewire {

/// Draws an orbit in far enough to pass inside the obstacles ahead, and reverses it where there is
/// no room. An orbiter takes no slot, so its place's depth holds that share of the radius, and
/// `kPlaceShut` the reversal.
void fit_orbit(const Agent& self, bool minds_walls);

}  // namespace hordewire
