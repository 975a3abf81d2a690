#include "sim/commands/convert.h"

namespace hordewire {
namespace {

Profile::Body convert(const v1::Body& in) {
  return {.radius = in.radius(), .mass = in.mass(), .solid = in.solid()};
}

Profile::Movement convert(const v1::Movement& in) {
  return {.max_speed = in.max_speed(),
          .acceleration = in.acceleration(),
          .turn_speed_deg = in.turn_speed_deg(),
          .speed_variation = in.speed_variation()};
}

Profile::Approach convert(const v1::Approach& in) {
  if (!in.enabled()) return {};
  return {.enabled = true,
          .weight = in.weight(),
          .arrival_distance = in.arrival_distance(),
          .trail_distance = in.trail_distance()};
}

Profile::Surround convert(const v1::Surround& in) {
  if (!in.enabled()) return {};
  return {.enabled = true,
          .standoff = in.standoff(),
          .width = in.width(),
          .adaptive = in.adaptive(),
          .near_band = in.near_band(),
          .stickiness = in.stickiness(),
          .reassign_threshold = in.reassign_threshold(),
          .drift_weight = in.drift_weight()};
}

Profile::Routing convert(const v1::Routing& in) { return {.enabled = in.enabled()}; }

Profile::PersonalSpace convert(const v1::PersonalSpace& in) {
  if (!in.enabled()) return {};
  return {.weight = in.weight(), .distance = in.distance()};
}

Profile::OutOfSight convert(const v1::OutOfSight& in) {
  if (!in.enabled()) return {};
  return {.enabled = true,
          .sight_distance = in.sight_distance(),
          .follow_weight = in.follow_weight(),
          .keep_moving = in.keep_moving(),
          .memory_time = in.memory_time(),
          .follow_radius = in.follow_radius(),
          .neighbor_samples = in.neighbor_samples()};
}

Profile::Prediction convert(const v1::Prediction& in) {
  if (!in.enabled()) return {};
  return {.enabled = true,
          .weight = in.weight(),
          .look_ahead_time = in.look_ahead_time(),
          .max_look_ahead_distance = in.max_look_ahead_distance(),
          .distance_factor = in.distance_factor()};
}

Profile::LineOfSight convert(const v1::LineOfSight& in) {
  if (!in.enabled()) return {};
  return {.enabled = true,
          .max_distance = in.max_distance(),
          .obstacle_tags = to_tags(in.obstacle_tags()),
          .fov_cosine = direction_at(in.fov_deg() / 720.0).x,
          .memory_time = in.memory_time(),
          .interval = in.interval()};
}

Profile::Idle convert(const v1::Idle& in) {
  if (in.action() != v1::IDLE_ACTION_WANDER) return {};
  return {.wanders = true, .speed = in.speed()};
}

Profile::AvoidBounds convert(const v1::AvoidBounds& in) {
  if (!in.enabled()) return {};
  return {.enabled = true,
          .angle_deg = in.angle_deg(),
          .offset = in.offset(),
          .range = in.range(),
          .bounds_type = static_cast<BoundsType>(in.bounds_type()),
          .obstacle_tags = to_tags(in.obstacle_tags())};
}

Profile::Cohesion convert(const v1::Cohesion& in) {
  if (!in.enabled()) return {};
  return {.enabled = true, .weight = in.weight(), .radius = in.radius()};
}

Profile::Orbit convert(const v1::Orbit& in) {
  constexpr std::array<float, v1::OrbitDirection_ARRAYSIZE> kSigns{1, -1, 0};
  if (!in.enabled()) return {};
  return {.enabled = true,
          .weight = in.weight(),
          .radius = in.radius(),
          .direction = kSigns[in.direction()]};
}

Profile::Strike convert(const v1::Strike& in) {
  if (!in.enabled()) return {};
  return {.enabled = true,
          .reach = in.reach(),
          .windup = in.windup(),
          .recovery = in.recovery(),
          .cooldown = in.cooldown(),
          .max_attackers = in.max_attackers(),
          .move_scale = in.move_scale()};
}

}  // namespace

Profile to_profile(const v1::Profile& message) {
  Profile profile{.body = convert(message.body()),
                  .movement = convert(message.movement()),
                  .approach = convert(message.approach()),
                  .surround = convert(message.surround()),
                  .routing = convert(message.routing()),
                  .personal_space = convert(message.personal_space()),
                  .out_of_sight = convert(message.out_of_sight()),
                  .prediction = convert(message.prediction()),
                  .line_of_sight = convert(message.line_of_sight()),
                  .idle = convert(message.idle()),
                  .avoid_bounds = convert(message.avoid_bounds()),
                  .cohesion = convert(message.cohesion()),
                  .orbit = convert(message.orbit()),
                  .strike = convert(message.strike())};
  if (!profile.approach.enabled) profile.out_of_sight = {};
  return profile;
}

}  // namespace hordewire
