#pragma once

#include "sim/simulation.h"

namespace hordewire {

/// About how many bytes of memory some commands will go on holding.
size_t growth_of(const Commands& commands);

}  // namespace hordewire
