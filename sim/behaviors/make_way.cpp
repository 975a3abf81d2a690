#include "sim/behaviors/make_way.h"

#include "sim/behaviors/waking.h"

namespace hordewire {
namespace {

/// A body is in the way if its surface is this near, and it lies inside this cone.
constexpr double kInTheWayM = 0.35;
constexpr double kInTheWayCosine = 0.3;
/// Bands whose standoffs differ by less are as good as one.
constexpr float kDistinctStandoffM = 1;
constexpr double kBandGapM = 0.1;

/// How far round itself an agent that stands aside keeps watch, and how far it steps.
constexpr double kAsideM = 2;
constexpr double kWatchedM = 5;

bool share_a_band(const Profile& one, const Profile& other) {
  return std::abs(one.surround.standoff - other.surround.standoff) < kDistinctStandoffM;
}

/// The profile of the agent of another band that is most squarely in the way along `heading`, or
/// null.
const Profile* blocker_of(const Agent& self, Vec2 heading) {
  const double radius = self.profile.body.radius;
  const Profile* blocker = nullptr;
  double squarest = kInTheWayCosine;
  any_near(self, self.position, radius + self.step.profiles.largest_radius() + kInTheWayM,
           [&](size_t other) {
             const Profile& profile = self.step.profile_of(other);
             const Vec2 offset = get(self.crowd.position, other) - self.position;
             if (profile.approach.enabled && !share_a_band(profile, self.profile) &&
                 length(offset) < radius + profile.body.radius + kInTheWayM &&
                 dot(unit(offset), heading) > squarest) {
               squarest = dot(unit(offset), heading);
               blocker = &profile;
             }
             return false;
           });
  return blocker;
}

/// On a route, an agent pushes past those who have got to a band that lies further out than its
/// own, unless others of its kind are waiting just beyond them.
bool shoulders_along_route(const Agent& self) {
  const Vec2 heading = unit(get(self.crowd.waypoint, self.index) - self.position);
  const Profile* blocker = blocker_of(self, heading);
  if (!blocker || blocker->surround.standoff < self.profile.surround.standoff) return false;
  const double radius = self.profile.body.radius;
  const Vec2 beyond = self.position + heading * (2 * (radius + blocker->body.radius + kBandGapM));
  return !any_near(self, beyond, radius, [&](size_t other) {
    return !share_a_band(self.step.profile_of(other), *blocker) &&
           self.crowd.stalled[other] > kSettleDelaySeconds;
  });
}

}  // namespace

bool has_several_bands(const Profiles& profiles) {
  const auto gathers = [](const Profile& profile) { return profile.approach.enabled; };
  return profiles.any_in_use([&](const Profile& one) {
    return gathers(one) && profiles.any_in_use([&](const Profile& other) {
      return gathers(other) && !share_a_band(one, other);
    });
  });
}

bool shoulders_past_another_band(const Agent& self, bool did_so) {
  const Profile& profile = self.profile;
  if (!profile.approach.enabled || profile.orbit.enabled) return false;
  if (!did_so && self.crowd.stalled[self.index] < kMakeWayAfterSeconds) return false;
  if (self.crowd.course_of(self.index) == Course::kRouted || self.quarry() != quarry::kNone)
    return shoulders_along_route(self);
  const Target& target = self.target();
  const double radius = profile.body.radius;
  const double range = length(self.position - target.anchor);
  const double inner_edge = self.band_inner_edge();
  const double outer_edge = inner_edge + profile.surround.width;
  const bool inside = range < inner_edge - radius;
  if (!inside && range < outer_edge + radius * (did_so ? 0.2 : 0.5)) return false;
  const Vec2 out = unit(self.position - target.anchor);
  const Profile* blocker = blocker_of(self, inside ? out : out * -1);
  if (!blocker) return false;

  if (!inside && blocker->surround.standoff > profile.surround.standoff) {
    const double just_inside = target.radius + blocker->surround.standoff - 2 * radius;
    const Vec2 spot = target.anchor + out * std::min(std::max(just_inside, inner_edge), range);
    return !any_near(self, spot, 2 * radius, [&](size_t other) {
      return !share_a_band(self.step.profile_of(other), *blocker);
    });
  }
  // The agent's own band is full if its own kind take up over half of the stretch that is in front.
  const double pitch = 2 * radius + kBandGapM;
  const double depth = profile.surround.width + pitch;
  const double reach = depth / 2 + pitch;
  double vacancies = reach * depth / (pitch * pitch);
  const Vec2 middle = target.anchor + out * (inner_edge + profile.surround.width / 2);
  return !any_near(self, middle, reach, [&](size_t other) {
    return share_a_band(self.step.profile_of(other), profile) && --vacancies <= 0;
  });
}

bool stands_aside(const Agent& self, bool did_so) {
  Crowd& crowd = self.crowd;
  const double radius = self.profile.body.radius;
  if (!did_so &&
      (crowd.stalled[self.index] < kMakeWayAfterSeconds || !can_be_woken(crowd, self.index)))
    return false;
  const auto needs_to_pass = [&](size_t other) {
    const Course course = crowd.course_of(other);
    const auto state = AgentState(traits::kState.get(crowd.traits[other]));
    const bool goes_somewhere = course == Course::kDirect ? state == AgentState::kApproaching ||
                                                                state == AgentState::kQueuing
                                                          : course != Course::kStranded;
    return goes_somewhere && (did_so || crowd.stalled[other] > kMakeWayAfterSeconds / 2);
  };
  if (!any_near(self, self.position, radius + (did_so ? kWatchedM : kAsideM), needs_to_pass))
    return false;
  // It steps on until others can get by, which in a corridor means backing right out.
  const Vec2 way = get(crowd.waypoint, self.index) - self.position;
  const bool is_there = length(way) <= radius;
  const bool is_blocked = did_so && !is_there && crowd.stalled[self.index] > kSettleDelaySeconds;
  if (is_blocked && !wake(crowd, self.index)) return false;
  if (did_so && !is_blocked &&
      (!is_there || !self.level.is_doorway(self.position, 2 * radius + kAsideM))) {
    return true;
  }
  const Vec2 ahead = unit(did_so ? self.target().anchor - self.position : way);
  const uint32_t tries = passage::kWakeCount.get(crowd.passage[self.index]);
  const Vec2 side = left_of(ahead) * ((crowd.id[self.index] + tries) % 2 == 0 ? 1 : -1);
  for (const double back : {0.4, 1.5, 10.0, 100.0}) {
    for (const double sign : {1.0, -1.0}) {
      const Vec2 spot = self.position + unit(side * sign - ahead * back) * (radius + kAsideM);
      if (!self.level.walkable(self.position, spot, radius)) continue;
      set(crowd.waypoint, self.index, spot);
      return true;
    }
  }
  return did_so;
}

}  // namespace hordewire
