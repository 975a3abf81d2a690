#include "sim/behaviors/avoid_bounds.h"

#include <bit>

namespace hordewire {
namespace {

/// Only the direction of the bounds steers, and that changes little in half a metre.
constexpr float kLooksPerSecond = 7.5F;
constexpr double kGapSideWithinM = 1.5;
constexpr double kOnRouteShare = 0.7;  // The cosine of about 45°.
constexpr float kHeldUpSeconds = 0.3F;

/// Whether the agent is heading cleanly between these bounds and others opposite. Turned away from
/// each in turn, it would never get through a door.
bool is_side_of_gap(const Agent& self, const Level::NearBounds& bounds) {
  const Level& level = self.level;
  const Profile::AvoidBounds& avoid = self.profile.avoid_bounds;
  if (bounds_type_of(self.profile) != BoundsType::kShape ||
      !level.obstacle(bounds.obstacle).blocks_movement)
    return false;
  const Vec2 heading = unit(get(self.crowd.velocity, self.index));
  const double ahead = dot(heading, bounds.offset);
  if (ahead <= 0) return false;
  const Vec2 gap = self.position + heading * ahead;
  const Vec2 mirrored = gap + (heading * ahead - bounds.offset);
  const auto other = level.nearest_bounds(mirrored, kGapSideWithinM, bounds_type_of(self.profile),
                                          avoid.obstacle_tags);
  const bool opposite =
      other && cross(heading, mirrored + other->offset - gap) * cross(heading, bounds.offset) < 0;
  return (opposite || !level.passable(gap, mirrored, Level::kRayRadiusM)) &&
         level.passable(self.position, gap + heading, self.profile.body.radius / 2);
}

/// A route already keeps clear of walls. Avoiding one may bend it, but must not lead the agent away
/// from its goal or wake a crowd that is waiting there.
bool would_undo_route(const Agent& self, const Level::NearBounds& bounds) {
  if (!self.profile.routing.enabled || !self.level.obstacle(bounds.obstacle).blocks_movement)
    return false;
  const bool direct = self.crowd.course_of(self.index) == Course::kDirect;
  const bool chases = self.crowd.is_informed(self.index) || self.quarry() != quarry::kNone;
  if (direct && !(chases && self.profile.approach.enabled)) return false;

  const Vec2 velocity = get(self.crowd.velocity, self.index);
  return dot(velocity, unit(self.goal() - self.position)) < kOnRouteShare * length(velocity) ||
         self.crowd.stalled[self.index] > kHeldUpSeconds;
}

/// Brings the agent's `kToBounds` up to date, and returns the obstacle that it leads to.
std::optional<uint32_t> look_for_bounds(const Agent& self) {
  const Profile::AvoidBounds& avoid = self.profile.avoid_bounds;
  const auto found = self.level.nearest_bounds(self.position, avoid.range,
                                               bounds_type_of(self.profile), avoid.obstacle_tags);
  const bool counts = found && !would_undo_route(self, *found) && !is_side_of_gap(self, *found);
  set(self.crowd[kToBounds], self.index, counts ? found->offset : Vec2{});
  return counts ? std::optional(found->obstacle) : std::nullopt;
}

void find_bounds(const Step& step) {
  const auto avoids = [](const Profile& profile) { return profile.avoid_bounds.enabled; };
  if (!step.profiles.any_in_use(avoids)) return;
  Crowd& crowd = step.crowd;
  crowd.enable(crowd[kToBounds]);
  // A power of two, which spares a division for each agent.
  const uint32_t period =
      std::bit_floor(static_cast<uint32_t>(1 / (kLooksPerSecond * step.dt) + 0.01F));
  const uint32_t mask = step.is_rehearsal ? 0 : period - 1;
  const auto is_due = [&](size_t i) { return (step.beat_of(i) & mask) == 0; };
  for_each_agent(
      step, avoids, is_due, look_for_bounds,
      {&crowd.position.x, &crowd.position.y, &crowd.velocity.x, &crowd.velocity.y}, [&](size_t i) {
        step.level.prefetch_bounds(get(crowd.position, i), bounds_type_of(step.profile_of(i)));
      });
}

void explain_bounds(const Agent& self, Explanation& explanation) {
  if (explanation.term("avoid_bounds") == Vec2{}) return;
  if (const auto obstacle = look_for_bounds(self))
    explanation.add("avoided_obstacle", Explanation::ObstacleHandle{*obstacle});
}

}  // namespace

constinit const Behavior kAvoidBounds{.sense = find_bounds, .explain = explain_bounds};

}  // namespace hordewire
