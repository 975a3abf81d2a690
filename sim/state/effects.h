#pragma once

// Columns that rules outside the agent put on it.

#include "sim/crowd/crowd.h"

namespace hordewire {

/// The scale that zones put on the agent's speed, less 1.
inline const ColumnKey<Column<float>> kZoneSpeedOffset("zone_speed");
/// `Crowd::speed_scale_offset` goes back to its lasting value after so many more steps, unless that
/// is 0.
inline const ColumnKey<Column<float>> kLastingSpeedOffset("lasting_speed");
inline const ColumnKey<Column<uint32_t>> kSpeedStepsLeft("speed_steps_left");
/// The number of the spawner that counts the agent as its own, or 0.
inline const ColumnKey<Column<uint32_t>> kSpawner("spawner");

}  // namespace hordewire
