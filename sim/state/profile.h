#pragma once

#include <utility>

#include "base/portable_math.h"
#include "sim/state/parameters.h"

namespace hordewire {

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

  /// The cosine of half the field of view.
  double fov_cosine = 0;
};

}  // namespace hordewire
