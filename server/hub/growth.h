#pragma once

// By about how much the process may grow, rounded well up.

#include "sim/simulation.h"

namespace hordewire {

size_t growth_of(const Commands& edits);
/// With all that its script will add.
size_t growth_of(const v1::Scene& scene);

}  // namespace hordewire
