#pragma once

#include "sim/state/step.h"

namespace hordewire {

/// Decides who pushes through others and who stands aside. It reads the neighbours' plans, so it
/// is a pass of its own after planning.
void settle_right_of_way(const Step& step);

}  // namespace hordewire
