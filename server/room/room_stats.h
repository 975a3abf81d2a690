#pragma once

#include <array>
#include <cstdint>

#include "base/histogram.h"
#include "sim/world/pipeline.h"

namespace hordewire {

struct RoomStats {
  uint64_t tick = 0;
  uint64_t dropped_ticks = 0;
  uint32_t tick_hz = 0;
  size_t agents = 0;
  bool paused = false;
  bool disk_is_failing = false;
  /// How long ticks took, with their snapshots, and how long after their time they began.
  Histogram tick_seconds;
  Histogram late_seconds;
  std::array<double, kPhaseNames.size()> phase_seconds{};
};

}  // namespace hordewire
