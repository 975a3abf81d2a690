#pragma once

#include <string>
#include <vector>

#include "sim/state/step.h"

namespace hordewire {

/// What is launched. It flies straight, at one speed.
struct Shot {
  /// With no height, it flies level with the eyes of a flat room.
  Location origin;
  Spot velocity;
  float radius = 0;
  float damage = 0;
  /// It ends at so many agents.
  uint32_t pierce = 1;
  float seconds = 0;
  /// It passes through the agents and targets of this team.
  std::string team;
  uint32_t user_data = 0;

  Spot after(double time) const {
    return {origin + velocity * time, origin.z.value_or(kEyeHeightM) + velocity.z * time};
  }
  /// Its way, as `Level::cast` takes that. Requires that it moves as seen from above.
  Spot along() const { return {unit(velocity), velocity.z / length(velocity)}; }
};

struct Projectile {
  uint32_t id = 0;
  Shot shot;
  uint32_t ticks_flown = 0;
  /// These two hold agents' ids, in the order in which they were hit.
  std::vector<uint32_t> hit;
  std::vector<uint32_t> killed;
};

struct ProjectileEnd {
  /// The numbers are those of `v1::ProjectileEnd`.
  enum Cause : uint8_t { kExpired, kSpent, kWall, kTarget };

  Projectile projectile;
  Cause cause = kExpired;
  Spot position;
  /// The handle of the wall, or the index of the target.
  uint32_t struck = 0;
  /// `World` fills this in for a target.
  std::string target_id;
};

/// Flies each projectile through the tick that has just been stepped, oldest first. Those that end
/// move to `ends`, and agents that are killed go to `Step::removals`.
void fly_projectiles(const Step& step, double tick_seconds, std::vector<Projectile>& projectiles,
                     std::vector<ProjectileEnd>& ends);

}  // namespace hordewire
