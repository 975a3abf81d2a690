#pragma once

#include <bitset>
#include <cstdint>

#include "base/limits.h"

namespace hordewire {

/// What an obstacle's ground does to the agents on it.
struct Zone {
  /// Route costs are in eighths of the cost of open ground.
  static constexpr uint8_t kOpenCost = 8;
  static constexpr uint8_t kMostCost = 16 * kOpenCost;

  /// Routes keep this far from a hazard.
  static constexpr double kHazardMarginM = 0.7;

  /// Agents enter a hazard only when their way leads through it, and are never jostled into it.
  bool is_a_hazard() const { return damage_per_second > 0 && route_cost >= 4 * kOpenCost; }
  bool is_costly() const { return route_cost > kOpenCost; }

  float speed_scale = 1;
  float damage_per_second = 0;
  uint8_t route_cost = kOpenCost;
  bool has_events = false;
  std::bitset<kMaxProfiles> profiles;
};

}  // namespace hordewire
