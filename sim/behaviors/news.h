#pragma once

#include "sim/state/agent.h"

namespace hordewire {

/// An agent that perceives or patrols cannot wait for its turn to plan, but in most steps nothing
/// has happened to it. Sets the flag of each such agent of the line from `first` that may have news:
/// a target that comes or goes, a leader, or a point of its patrol.
void flag_news(const Step& step, size_t first, LineFlags& flags);

}  // namespace hordewire
