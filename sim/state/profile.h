#pragma once

#include <utility>

#include "base/portable_math.h"
#include "sim/state/parameters.h"

namespace hordewire {

/// An enemy has escaped when it is this many times the range away.
inline constexpr double kEscapeShare = 1.25;

/// A profile as the tick reads it. `Parameters` is generated from profile.proto, which documents
/// each one and holds its default: `movement.max_speed` there is `profile.movement.max_speed` here.
struct Profile : Parameters {
  Profile() = default;
  explicit Profile(Parameters parameters)
      : Parameters(std::move(parameters)),
        fov_cosine(direction_at(line_of_sight.fov_deg / 720.0).x) {
    if (!approach.enabled) out_of_sight = {};
  }

  /// Whether its agents move towards a target that they know of.
  bool pursues() const { return approach.enabled || prediction.enabled || orbit.enabled; }
  /// Whether they can have a target and not know where that is.
  bool perceives() const { return out_of_sight.enabled || line_of_sight.enabled; }
  /// Whether their band is so far out that they need a clear shot at a target, and not a way to it.
  bool is_ranged() const {
    constexpr float kLeastStandoffM = 2;
    return approach.enabled && !orbit.enabled && surround.standoff >= kLeastStandoffM;
  }
  bool takes_slots() const { return approach.enabled && surround.adaptive && !orbit.enabled; }
  bool wanders() const { return idle.action == IdleAction::kWander; }

  bool is_hostile_to(Tag team) const { return targeting.hostile_to.contains(team); }
  bool fights(const Profile& other) const {
    return other.targeting.team != targeting.team && is_hostile_to(other.targeting.team);
  }
  bool breaks_obstacles() const {
    return strike.breaks_obstacles && strike.damage > 0 && strike.max_attackers > 0;
  }
  /// An agent comes to rest a hair outside its standoff, which may equal its reach.
  double reach_from_centre() const { return double{body.radius} + strike.reach + 0.01; }

  /// It picks an enemy whose body is this near to its centre.
  double enemy_range() const {
    return std::max<double>(targeting.range, strike.enabled ? reach_from_centre() : 0);
  }

  // `Profiles` sets these two.
  /// One more than the index of the first profile that has the same team and the same enemies.
  uint16_t side = 0;
  /// The number of the view of the level in which its bodies move.
  uint16_t view = 0;
  /// The cosine of half the field of view.
  double fov_cosine = 0;
};

}  // namespace hordewire
