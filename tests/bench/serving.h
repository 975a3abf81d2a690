#pragma once

// The benchmarks of the server round the tick.

#include "sim/world.h"

namespace hordewire {

void many_rooms_and_rays(Hardware one);
void bits_for_an_agent(Hardware one);
void a_thousand_clients(Hardware one);
void codec_speed(Hardware one);
void cost_of_storing(Hardware one);

}  // namespace hordewire
