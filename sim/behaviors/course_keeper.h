#pragma once

#include "sim/behaviors/navigation.h"
#include "sim/state/agent.h"

namespace hordewire {

/// Decides whether an agent's last plan is still good, which is much cheaper than making another.
/// Where it keeps a route, it tells the flow field that the agent still follows it.
class CourseKeeper {
 public:
  CourseKeeper(const Agent& self, Navigation& navigation) : self_(self), navigation_(navigation) {}

  /// Whether a chaser must choose its target and cast its way afresh, however good its course is.
  bool needs_full_plan() const;
  /// Whether this is a turn on which the agent asks if a way round the crowd is quicker.
  bool weighs_detours() const;

  /// Whether a chaser on a route may take its next waypoint from its field, and leave it to its
  /// next full plan to ask whether its target is still the nearest or has come into view.
  bool keeps_to_field() const;
  /// Whether it is on a way round a crowd that it need not yet compare with its plain way again.
  bool trusts_way_round_crowd() const;

  /// This is for a chaser that is on no detour.
  bool keeps_plain_course();
  /// An agent that is near the waypoint of its way round a crowd gets the next one.
  bool keeps_detour();
  bool keeps_way_to_place(FlowFieldKey key);

 private:
  /// Whether it plans at half rate, and nobody is holding it up.
  bool strolls() const;
  bool stands_as_planned() const;
  bool keeps_route(FlowFieldKey key);

  const Agent& self_;
  Navigation& navigation_;
};

}  // namespace hordewire
