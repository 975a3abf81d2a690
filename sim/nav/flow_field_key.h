#pragma once

#include <cmath>
#include <cstdint>
#include <cstring>

#include "sim/level/page_map.h"
#include "sim/state/profile.h"

namespace hordewire {

/// Names a field: whose bodies it fits, where it leads, and what it pays to break through.
struct FlowFieldKey {
  /// Stands for "whichever active target is nearest".
  static constexpr uint16_t kNearest = 0;
  /// Stands for `goal`, a fixed place.
  static constexpr uint16_t kPlace = UINT16_MAX;
  /// Stands for the nearest enemy agents of `side`.
  static constexpr uint16_t kEnemies = UINT16_MAX - 1;

  /// Stands for those agents and the targets that `side` is hostile to, whichever is nearest.
  static constexpr uint16_t kAnyEnemy = UINT16_MAX - 2;
  /// Stands for `goal` too, when those who cannot get there want the nearest ground to it.
  static constexpr uint16_t kDestination = UINT16_MAX - 4;
  /// Stands for all ground that is `away_m` from `goal`.
  static constexpr uint16_t kAway = UINT16_MAX - 3;

  static constexpr uint16_t kLeastPaceToll = 200;

  /// Radii are rounded up to 5 cm, so that similar bodies share a grid. The high byte of a size is
  /// the body's view of the level.
  static uint16_t size_of(double radius, uint16_t view = 0) {
    return static_cast<uint16_t>(view << 8 | static_cast<uint16_t>(radius * 20 + 0.999));
  }
  static uint16_t size_of(const Profile& profile) {
    return size_of(profile.body.radius, profile.view);
  }
  /// Prices are kept to four steps in each doubling, so that similar attackers share a field.
  static uint16_t toll_of(double metres_per_health) {
    int exponent = 0;
    const double fraction = std::frexp(std::clamp(metres_per_health, 1e-12, 1e12), &exponent);
    return static_cast<uint16_t>(4 * (exponent + 64) + static_cast<int>(8 * fraction - 4));
  }

  bool is_to_the_nearest() const { return target == kNearest || target == kAnyEnemy; }
  bool is_to_a_place() const { return target == kPlace || target == kDestination; }
  Spot place() const { return {Vec2{goal.x + 0.5, goal.y + 0.5} * 0.25, goal_z * 0.5}; }
  void set_place(Spot to) {
    goal = cell_at(to * 4);
    goal_z =
        static_cast<int16_t>(std::clamp<double>(std::floor(2 * to.z + 0.5), INT16_MIN, INT16_MAX));
  }
  /// Requires a `pace`.
  double speed() const {
    return FlowFieldKey{.toll = static_cast<uint16_t>(pace + kLeastPaceToll)}.metres_per_health();
  }
  void set_speed(double speed) {
    pace = static_cast<uint8_t>(toll_of(std::clamp(speed, 0.1, 1000.0)) - kLeastPaceToll);
  }
  double radius() const { return (size & UINT8_MAX) / 20.0; }
  size_t view() const { return size >> 8; }
  double metres_per_health() const {
    return toll == 0 ? 0 : std::ldexp((toll % 4 + 4.5) / 8, toll / 4 - 64);
  }

  uint16_t size = 0;
  uint16_t target = kNearest;
  /// The goal is in quarter metres.
  Cell goal;
  /// Unless this is 0, the field leads only to those that this `Profile::side` is hostile to.
  uint16_t side = 0;
  /// This is 0 for those who break nothing.
  uint16_t toll = 0;
  /// This is as `Level::terrain_of` gives it.
  uint16_t terrain = 0;
  uint16_t away_m = 0;
  /// The goal's height is in half metres.
  int16_t goal_z = 0;
  /// Links are priced by this speed, which is rounded as a toll is. It is 0 for those who use none.
  uint8_t pace = 0;
  /// This is as `Links::user_of` gives it.
  uint8_t link_user = 0;

  auto operator<=>(const FlowFieldKey&) const = default;
  bool operator==(const FlowFieldKey& other) const {
    return std::memcmp(this, &other, sizeof(other)) == 0;
  }
};
static_assert(std::has_unique_object_representations_v<FlowFieldKey>);

}  // namespace hordewire
