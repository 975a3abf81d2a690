#pragma once

// The members of a patrolling group match their pace, so that corners and doors do not string it
// out.

#include "sim/state/agent.h"

namespace hordewire {

/// Notes, every few steps, how far each member is ahead of its group.
void measure_patrol_leads(const Step& step);

}  // namespace hordewire
