#pragma once

#include <algorithm>
#include <map>
#include <vector>

#include "hordewire/v1/events.pb.h"
#include "proto/base/vec2.h"

namespace hordewire {

struct TargetPlace {
  uint32_t number = 0;
  float x = 0;
  float y = 0;
  bool active = false;
};

/// Where a room's targets stood at one time, by ascending number. Views follow them.
using TargetPlaces = std::vector<TargetPlace>;

/// What one tick or one request caused, and where, so that each player can be told only its part.
struct EventBatch {
  /// Never empty.
  std::vector<v1::Event> events;
  /// For each event that lists ids, by its `seq`: where those agents stood.
  std::map<uint64_t, std::vector<Vec2>> places;
  TargetPlaces targets;
};

}  // namespace hordewire
