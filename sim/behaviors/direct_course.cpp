#include "sim/behaviors/direct_course.h"

#include "sim/behaviors/orbit.h"
#include "sim/behaviors/ranged.h"
#include "sim/behaviors/reach.h"

namespace hordewire {
namespace {

constexpr uint64_t kFallbackAttempts = 4;
constexpr double kClearMarginM = 0.01;

/// Whether the agent's fallback slot can be reached. One that keeps a fixed slot tries others in
/// its place.
bool find_open_place(const Agent& self, bool far) {
  const Level& level = self.level;
  const Profile::Surround& surround = self.profile.surround;
  const double radius = self.profile.body.radius;
  const Vec2 centre = self.target().anchor;
  const double inner_edge = self.target().radius + radius + surround.standoff;
  int32_t& word = self.crowd.slot[self.index];
  for (uint64_t attempt = 0; attempt <= (surround.adaptive ? 0 : kFallbackAttempts); ++attempt) {
    const int32_t tried =
        attempt == 0 ? word : slot::fallback(self.crowd.id[self.index], attempt - 1);
    const Vec2 point =
        centre + slot::direction(tried) * (inner_edge + slot::depth(tried) * surround.width);
    if (self.profile.is_ranged()) {
      if (!level.walkable(self.position, point, radius) ||
          !has_clear_shot(level, self.ground_at(point), self.target()) ||
          (shoots_across(level, self.position, self.target()) &&
           !shoots_across(level, self.ground_at(point), self.target()))) {
        continue;
      }
      word = tried;
      return true;
    }
    if (!self.target().has_clearance_for(point, radius) &&
        (!level.passable(centre, point, Level::kRayRadiusM) ||
         level.has_wall_within(point, radius))) {
      continue;
    }
    word = tried;
    return !far || level.walkable(self.position, point, radius);
  }
  return false;
}

}  // namespace

bool has_costs_on_the_way(const Agent& self, Vec2 goal, double near_m) {
  constexpr double kTooShortToMatterM = 3;
  constexpr double kTooShortForALinkM = 8;
  if (self.level.has_links() && self.level.links().has_shortcuts(self.profile.movement.max_speed) &&
      length(goal - self.position) > near_m + kTooShortForALinkM)
    return true;
  const uint16_t terrain = self.level.terrain_of(self.crowd.profile_of(self.index));
  if (terrain == 0) return false;
  const Vec2 end = goal + clamp_length(self.position - goal, near_m);
  return length(end - self.position) > kTooShortToMatterM &&
         self.level.has_costs_between(self.position, end, terrain);
}

// A target may stand closer to a wall than the body can, so the body makes for the nearest place
// that it fits, and need only come within touching distance of that.
bool can_walk_to(const Agent& self, const Target& target) {
  if (target.floor != self.level.floor() && !self.level.holds(target.anchor)) return false;
  const double radius = self.profile.body.radius;
  const Vec2 beside = target.clearance < radius
                          ? self.level.slide(target.anchor, target.anchor, radius)
                          : Vec2(target.anchor);
  const Vec2 touch = beside + clamp_length(self.position - beside, target.radius + radius);
  const Profile& profile = self.profile;
  const double band = target.radius + radius +
                      (profile.orbit.enabled ? profile.orbit.radius
                                             : profile.surround.standoff + profile.surround.width);
  // No cast is needed where the clear ground round the one meets that round the other.
  const double clear_m =
      target.clearance - radius - kClearMarginM + std::max(self.known_clearance() - radius, 0.0);
  const bool is_in_the_clear = target.floor == self.level.floor() &&
                               target.clearance > target.radius + 2 * radius + kClearMarginM &&
                               length_sq(target.anchor - self.position) < clear_m * clear_m;
  return (is_in_the_clear || self.level.walkable(self.position, touch, radius)) &&
         (target.has_clearance_for(touch, Level::kRayRadiusM) ||
          self.level.passable(target.anchor, touch, Level::kRayRadiusM)) &&
         !has_costs_on_the_way(self, beside, band);
}

bool has_clear_way(const Agent& self, const Target& target) {
  if (target.outline) return can_get_at(self, self.nearest_point_of(target));
  return (self.profile.is_ranged() && can_take_aim(self, target)) || can_walk_to(self, target);
}

void go_direct(const Agent& self) {
  traits::kCourse.set(self.traits, Course::kDirect);
  if (self.profile.orbit.enabled) return fit_orbit(self, true);
  const Profile::Surround& surround = self.profile.surround;
  if (slot::kHeld.get(self.crowd.slot[self.index]) || !surround.enabled) return;
  const double beyond = length(self.target().anchor - self.position) - self.target().radius -
                        self.profile.body.radius - surround.standoff - surround.width;
  if (surround.adaptive && beyond < surround.near_band) return;  // It has left its cheap point.
  const bool shut = !find_open_place(self, beyond > 0);
  if (shut == (traits::kSlotBlocked.get(self.traits) != 0)) return;
  traits::kSlotBlocked.set(self.traits, shut);
  // Its goal has changed, which must not pass for progress, or one that wavers would never rest.
  self.crowd.milestone[self.index] = kEndlessM;
}

}  // namespace hordewire
