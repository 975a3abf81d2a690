#include "sim/behaviors/orbit.h"

namespace hordewire {
namespace {

constexpr double kOrbitLookAheadM = 4;
constexpr double kWidestLookAheadTurns = 0.15;

}  // namespace

void fit_orbit(const Agent& self, bool minds_walls) {
  int32_t& word = self.crowd.slot[self.index];
  slot::kDepth.set(word, slot::kDepthScale);
  const Vec2 centre = self.target().anchor;
  const double orbit_radius = self.profile.orbit.radius;
  if (!minds_walls || length(self.position - centre) > orbit_radius + kOrbitLookAheadM) return;
  const Level& level = self.level;
  const double body = self.profile.body.radius;
  const bool reversed = traits::kSlotBlocked.get(self.traits) != 0;
  const Profile::OrbitDirection chosen = self.profile.orbit.direction;
  const bool counterclockwise = chosen == Profile::OrbitDirection::kEither
                                    ? self.crowd.id[self.index] % 2 == 0
                                    : chosen == Profile::OrbitDirection::kCounterclockwise;
  const bool forwards = counterclockwise != reversed;
  for (const double share : {1.0, 0.8, 0.6, 0.4}) {
    const double radius = share * orbit_radius;
    const double turns = std::min(kOrbitLookAheadM / (kTau * radius + 1e-9), kWidestLookAheadTurns);
    const Vec2 out = rotate(unit(self.position - centre), direction_at(forwards ? turns : -turns));
    const Vec2 ahead = centre + out * radius;
    const Vec2 touch = centre + out * (self.target().radius + body);
    if (!level.passable(self.position, ahead, 0.9 * body) || !level.passable(ahead, touch, body))
      continue;
    return slot::kDepth.set(word, share * slot::kDepthScale);
  }
  traits::kSlotBlocked.set(self.traits, !reversed);
}

}  // namespace hordewire
