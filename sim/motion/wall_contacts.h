#pragma once

#include "sim/state/step.h"

namespace hordewire {

/// Corrects the next positions, so that bodies slide along walls. It comes after every other
/// correction, so that nothing pushes through a wall.
void collide_with_walls(const Step& step);

}  // namespace hordewire
