#pragma once

#include "sim/state/step.h"

namespace hordewire {

/// Keeps up `Crowd::cohesion`: the way to the centre of an agent's pack, of length 1 once that is
/// half its radius off.
void find_pack_centres(const Step& step);

}  // namespace hordewire
