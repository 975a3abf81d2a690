#pragma once

#include "sim/world/world.h"

namespace hordewire {

/// How nearly a crowd rests as water would, on a level of tiles. Each target's agents are poured
/// on the tiles nearest to it by route, packed. This is the share of the agents with a route that
/// stand within 1.2 times that level. Bodies are taken to be 0.8 tiles wide.
double fill_of(const World& world, double tile_m);

}  // namespace hordewire
