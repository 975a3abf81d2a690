#pragma once

#include <vector>

#include "sim/behaviors/agent.h"
#include "sim/route/follower.h"
#include "sim/route/routes.h"

namespace hordewire {

inline bool reached_waypoint(const Crowd& crowd, size_t agent) {
  return (crowd.course_of(agent) == Course::kRouted ||
          crowd.course_of(agent) == Course::kStranded) &&
         length_sq(get(crowd.waypoint, agent) - get(crowd.position, agent)) <
             kWaypointReachedM * kWaypointReachedM;
}

/// `routing`: sets one agent's course and waypoint.
class Router {
 public:
  Router(const Agent& self, const Routes& routes, std::vector<RouteDemand>& demands)
      : self_(self), routes_(routes), demands_(demands) {}

  bool minds_walls() const {
    return self_.profile.routing.enabled && self_.step.level.blocks_anything();
  }

  /// Whether a chaser that is far from its target may let this turn pass, because its next few
  /// metres are still right. That takes no long cast.
  bool keeps_course();
  /// To `wanted`, or to a target that turns out to be nearer by route.
  void plan_chase(uint16_t wanted);
  /// Picks the next waypoint between plans.
  void continue_chase();
  /// To a fixed place, where it `stops` or else passes through.
  void plan_errand(Vec2 place, bool stops);

 private:
  RouteKey chase_key() const;
  bool can_walk_to(const Target& target) const;
  void go_direct();
  bool find_open_place(bool far);
  /// Returns the target that the field leads to, if it says.
  uint16_t follow_field(RouteKey key, Vec2 goal);
  void report_unreached(RouteKey key, const Route* route, Cell cell, Vec2 goal);
  void head_for(Vec2 waypoint, Course course) const;

  const Agent& self_;
  const Routes& routes_;
  std::vector<RouteDemand>& demands_;
};

}  // namespace hordewire
