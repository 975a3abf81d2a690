#pragma once

#include "sim/state/step.h"

namespace hordewire {

/// A crowd can press more bodies into a niche than it holds, and the walls then take up every push
/// between them. This has such an agent shoulder its way out along its route.
void free_the_wedged(const Step& step);

}  // namespace hordewire
