#include "sim/behaviors/ranged.h"

#include <array>

namespace hordewire {
namespace {

constexpr double kJostleM = 0.25;
/// From further than this beyond the band, an agent follows its route and does not look for a shot.
constexpr double kLooksWithinM = 24;
constexpr size_t kSpotsEachSide = 6;
constexpr double kTurnsBetweenSpots = 1.0 / 28;

/// How far from the target it aims to stand: a little inside the band's outer edge.
double firing_range(const Agent& self, const Target& target) {
  const Profile::Surround& surround = self.profile.surround;
  return target.radius + self.profile.body.radius + surround.standoff +
         std::max(surround.width - kJostleM, 0.0);
}

/// The band fills from the inside, so it is full where somebody rests at its outer edge.
bool is_taken(const Agent& self, Vec2 spot) {
  return any_near(self, spot, 2 * self.profile.body.radius, [&](size_t other) {
    return self.step.crowd.stalled[other] > kSettleDelaySeconds;
  });
}

}  // namespace

bool has_clear_shot(const Level& level, Spot spot, const Target& target) {
  const Vec2 aside = left_of(unit(target.anchor - spot)) * kJostleM;
  return level.clear_sight({spot + aside, spot.z}, target.anchor, {}) &&
         level.clear_sight({spot - aside, spot.z}, target.anchor, {}) &&
         level.clear_sight(spot, target.anchor, {});
}

bool shoots_across(const Level& level, Spot spot, const Target& target) {
  return !(level.holds(target.anchor) && level.passable(spot, target.anchor, Level::kRayRadiusM)) &&
         level.clear_sight(spot, target.anchor, {});
}

bool has_shot_from_here(const Agent& self, const Target& target) {
  return length(self.position - target.anchor) < firing_range(self, target) + kJostleM &&
         self.level.clear_sight(self.position, target.anchor, {});
}

bool can_take_aim(const Agent& self, const Target& target) {
  const Level& level = self.level;
  const Profile::Surround& surround = self.profile.surround;
  const double radius = self.profile.body.radius;
  const int32_t word = self.crowd.slot[self.index];
  const bool keeps_point = !surround.adaptive && !traits::kSlotBlocked.get(self.traits);
  if (&target == &self.target() && (slot::kHeld.get(word) || keeps_point)) {
    const double range = self.band_inner_edge() + slot::depth(word) * surround.width;
    const Vec2 own = target.anchor + slot::direction(word) * range;
    if (level.clear_sight(self.ground_at(own), target.anchor, {}) &&
        level.passable(self.position, own, radius / 2))
      return true;
  }
  const Vec2 nearest =
      target.anchor + clamp_length(self.position - target.anchor, firing_range(self, target));
  return level.clear_sight(self.position, target.anchor, {}) &&
         (length(nearest - self.position) < kJostleM + radius ||
          level.walkable(self.position, nearest, radius));
}

std::optional<Vec2> find_firing_spot(const Agent& self, const Target& target) {
  static const std::array<Vec2, kSpotsEachSide + 1> turns = [] {
    std::array<Vec2, kSpotsEachSide + 1> all;
    for (size_t i = 0; i < all.size(); ++i) all[i] = direction_at(kTurnsBetweenSpots * i);
    return all;
  }();
  const Level& level = self.level;
  const double range = firing_range(self, target);
  if (length(self.position - target.anchor) > range + kLooksWithinM) return {};
  const Vec2 nearest = unit(self.position - target.anchor) * range;
  // It tries first the side that it is already making for, so that it does not dither.
  const double side = cross(nearest, get(self.crowd.velocity, self.index)) < 0 ? -1 : 1;
  for (size_t i = 1; i < 2 * turns.size(); ++i) {
    const Vec2 turn{turns[i / 2].x, turns[i / 2].y * (i % 2 == 0 ? side : -side)};
    const Vec2 spot = target.anchor + rotate(nearest, turn);
    if (level.walkable(self.position, spot, self.profile.body.radius) &&
        has_clear_shot(level, self.ground_at(spot), target) && !is_taken(self, spot)) {
      return spot;
    }
  }
  return {};
}

}  // namespace hordewire
