#pragma once

#include "sim/behaviors/course_keeper.h"
#include "sim/behaviors/detour.h"
#include "sim/behaviors/direct_course.h"
#include "sim/behaviors/field_keys.h"
#include "sim/nav/waypoint_finder.h"

namespace hordewire {

/// This has no branch, so that a loop over agents is compiled to vectors.
inline bool reached_waypoint(const Crowd& crowd, size_t agent) {
  constexpr auto kReach = static_cast<uint32_t>(kWaypointReachedM * kUnitsPerMeter);
  static_assert(std::has_single_bit(kReach) && kReach <= 1 << 15);
  static_assert(int{uint8_t(Course::kRouted)} == 1 && int{uint8_t(Course::kStranded)} == 2);
  const uint32_t x = crowd.waypoint.x[agent] - crowd.position.x[agent];
  const uint32_t y = crowd.waypoint.y[agent] - crowd.position.y[agent];
  const uint32_t course = traits::kCourse.get(crowd.traits[agent]);
  // The squares wrap round unless the waypoint is inside a square of that reach.
  const uint32_t outside = ((x + kReach) | (y + kReach)) & -(2 * kReach);
  return (outside | ((course - 1) & ~1U) | ((x * x + y * y) & -(kReach * kReach))) == 0;
}

/// The `routing` behaviour. It sets one agent's course and waypoint, from a clear line to its goal
/// or else from a flow field.
class PathFollower {
 public:
  PathFollower(const Agent& self, Navigation& navigation) : self_(self), navigation_(navigation) {}

  /// Whether a chaser that is far from its target may let this turn pass, because its next few
  /// metres are still right. That takes no long cast.
  bool keeps_course();
  /// Ground that an agent covers to and fro between two waypoints is no progress, so one that turns
  /// about starts with a debt. Call this after a plan.
  void discount_dithering() const;
  /// Plans the way to `wanted`, or to a target that turns out to be nearer by route.
  void plan_chase(uint16_t wanted);
  /// Picks the next waypoint between plans.
  void continue_chase();
  /// Plans the way to a fixed `place`, where the agent `stops` or else passes through. Until it can
  /// walk straight there it makes for `shared`, from which it can, so that a group needs only one
  /// field.
  void plan_to_goal(Spot place, bool stops, Spot shared) {
    plan_by(keys().to_place(shared), place, stops);
  }
  /// Plans the way to the agent's spot under its order. A routine plan may keep the last one.
  void plan_to_ordered_spot(bool is_routine);
  /// Plans the way to `ahead` if that is clear, and else to any ground that is `metres` from
  /// `place`.
  void plan_flight(Vec2 place, uint16_t metres, Vec2 ahead, bool is_routine);
  /// Plans the way to the nearest enemy agents.
  void plan_march();
  /// Picks the next waypoint of that way between plans.
  void continue_march();
  /// Has the agent go nowhere, or straight at its target.
  void clear_course() const;

  /// Returns nobody until a field has an answer, or if there is no route to any target.
  uint16_t nearest_by_route();

 private:
  CourseKeeper keeper() const { return {self_, navigation_}; }
  FieldKeys keys() const { return FieldKeys::of(self_); }
  FlowFieldKey chase_key() const { return keys().for_chase(); }
  void plan_by(FlowFieldKey key, Spot place, bool stops);
  void plan_siege(uint16_t wanted);
  /// Has the agent attack a point of an obstacle, if it has a clear way to do so.
  bool take_on(Vec2 point, int32_t kind) const;
  bool take_on_breach(const TieredFlowField& flow, Cell entry) const;
  /// Gives a distant chaser on a route its next waypoint, without asking whether its target is
  /// still the nearest or has come into view. Returns false if the agent has to plan in full.
  bool goes_on_by_field();
  void plan_plain_chase(uint16_t wanted);
  void follow_chase_field();
  /// Returns whether it needs the field.
  bool head_to_place(FlowFieldKey key, Spot place, bool stops);
  /// Forgets the last plan's detour, and returns it.
  Detour begin_plan() const;
  void end_plan(FlowFieldKey key, Detour before) const;
  void restart_if_detour_changed(Detour before) const;
  /// Returns the target that the field leads to, which may be nobody, if it reaches the agent.
  std::optional<uint16_t> follow_field(FlowFieldKey key, Vec2 goal);
  bool head_for_link(const TieredFlowField& flow, Cell entry) const;
  void look_past_waypoint(const TieredFlowField& flow) const;
  void report_unreached(FlowFieldKey key, const TieredFlowField* flow, Cell cell, Vec2 goal);
  void head_for(Vec2 waypoint, Course course) const;

  const Agent& self_;
  Navigation& navigation_;
};

}  // namespace hordewire
