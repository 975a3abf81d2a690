#pragma once

#include "sim/behaviors/behavior.h"

namespace hordewire {

/// The offset from the agent to the nearest bounds that it avoids, or zero.
inline const ColumnKey<Columns2<float>> kToBounds("to_bounds");

extern const Behavior kAvoidBounds;

inline BoundsType bounds_type_of(const Profile& profile) {
  return static_cast<BoundsType>(profile.avoid_bounds.bounds_type);
}

}  // namespace hordewire
