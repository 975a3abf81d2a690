#pragma once

// The changes that `World`'s operations make to single agents.

#include <optional>
#include <span>

#include "sim/world/world_state.h"

namespace hordewire {

/// What is left out stays as it is.
struct AgentUpdate {
  std::optional<uint32_t> user_data;
  std::optional<size_t> profile;
  /// `Targets::kNone` lets the agents choose for themselves again.
  std::optional<uint16_t> target;
  /// The agents are teleported there, or to the nearest free ground.
  std::optional<Location> position;
  std::optional<double> facing_turns;
  /// A time of 0 ends a stun.
  std::optional<float> stun_seconds;
  std::optional<float> speed_scale;
  /// The new `speed_scale` ends after so long, unless this is 0.
  float speed_seconds = 0;
  /// It never kills.
  std::optional<float> health;
  /// A path with no points ends a patrol.
  std::optional<Path> patrol;
  /// One of no kind ends an order.
  std::optional<Order> order;
};

/// A change of velocity for a body of mass 1. Heavier bodies get less.
struct Impulse {
  Vec2 velocity;
  /// If this is given, each agent is instead thrown straight away from it, at `strength`.
  std::optional<Vec2> origin;
  double strength = 0;
};

/// Has an agent look round, and choose its target and course afresh, on the next step. The caller
/// must then call `Pipeline::request_replans`, as after each of the next three.
void flag_for_replan(Crowd& crowd, size_t agent);
/// Ends whatever an agent is doing that its new or changed profile does not allow.
void adopt_profile(WorldState& state, size_t agent, const Profile& before);
void apply_update(WorldState& state, std::span<const uint32_t> agents, const AgentUpdate& update);
/// Has every agent let go of a target that is about to be removed.
void release_target(WorldState& state, uint16_t target);

/// Has every agent let go of any obstacle that it attacks within `areas`.
void release_obstacles(WorldState& state, std::span<const Rect> areas);

void apply_impulse(WorldState& state, std::span<const uint32_t> agents, const Impulse& impulse);

}  // namespace hordewire
