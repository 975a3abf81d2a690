#pragma once

#include "sim/behaviors/behavior.h"

namespace hordewire {

/// The way to the centre of the agent's pack. It has length 1 once that is half the radius away.
inline const ColumnKey<Columns2<float>> kPackPull("cohesion");

extern const Behavior kCohesion;

}  // namespace hordewire
