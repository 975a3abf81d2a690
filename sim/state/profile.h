#pragma once

#include <cstdint>

#include "sim/level/level.h"

namespace hordewire {

/// `v1::Profile` as the tick reads it. profile.proto documents the fields and holds their defaults.
/// A group that is disabled is all zeros.
struct Profile {
  struct Body {
    float radius, mass;
    bool solid;
  } body;
  struct Movement {
    float max_speed, acceleration, turn_speed_deg, speed_variation;
  } movement;
  struct Approach {
    bool enabled;
    float weight, arrival_distance, trail_distance;
  } approach;
  struct Surround {
    bool enabled;
    float standoff, width;
    bool adaptive;
    float near_band, stickiness, reassign_threshold, drift_weight;
  } surround;
  struct Routing {
    bool enabled;
  } routing;
  struct PersonalSpace {
    float weight, distance;
  } personal_space;
  struct OutOfSight {
    bool enabled;
    float sight_distance, follow_weight, keep_moving, memory_time, follow_radius;
    uint32_t neighbor_samples;
  } out_of_sight;
  struct Prediction {
    bool enabled;
    float weight, look_ahead_time, max_look_ahead_distance, distance_factor;
  } prediction;
  struct LineOfSight {
    bool enabled;
    float max_distance;
    Tags obstacle_tags;
    /// Of half the field of view.
    double fov_cosine;
    float memory_time, interval;
  } line_of_sight;
  struct Idle {
    bool wanders;
    float speed;
  } idle;
  struct AvoidBounds {
    bool enabled;
    float angle_deg, offset, range;
    BoundsType bounds_type;
    Tags obstacle_tags;
  } avoid_bounds;
  struct Cohesion {
    bool enabled;
    float weight, radius;
  } cohesion;
  struct Orbit {
    bool enabled;
    float weight, radius;
    /// 1 counterclockwise, -1 clockwise, 0 either.
    float direction;
  } orbit;
  struct Strike {
    bool enabled;
    float reach, windup, recovery, cooldown;
    uint32_t max_attackers;
    float move_scale;
  } strike;

  /// It moves towards a target that it knows of.
  bool pursues() const { return approach.enabled || prediction.enabled || orbit.enabled; }
  /// It can have a target and not know where that is.
  bool perceives() const { return out_of_sight.enabled || line_of_sight.enabled; }
  /// Its band is so far out that it needs a clear shot at its target, and not a way to it.
  bool is_ranged() const {
    constexpr float kLeastStandoffM = 2;
    return approach.enabled && !orbit.enabled && surround.standoff >= kLeastStandoffM;
  }
  bool takes_slots() const { return approach.enabled && surround.adaptive && !orbit.enabled; }
};

}  // namespace hordewire
