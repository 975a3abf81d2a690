#include "sim/behaviors/line_of_sight.h"

namespace hordewire {

Sight look_at(const Agent& self, Spot point) {
  const Profile::LineOfSight& eyes = self.profile.line_of_sight;
  const Vec2 offset = point - self.position;
  if (!is_within_sight(offset, eyes.max_distance)) return Sight::kTooFar;
  if (self.profile.fov_cosine > -1 && dot(direction_at(self.crowd.facing[self.index]), offset) <
                                          self.profile.fov_cosine * length(offset)) {
    return Sight::kOutsideFov;
  }
  const bool clear = self.level.clear_sight(self.position, point, eyes.obstacle_tags);
  return clear ? Sight::kVisible : Sight::kBlocked;
}

bool watch(const Agent& self, bool blind, bool fresh, AgentEvents& events) {
  const Profile::LineOfSight& eyes = self.profile.line_of_sight;
  Crowd& crowd = self.crowd;
  int32_t& seen = crowd[kSeenTarget][self.index];
  const float steps = eyes.interval / self.step.dt;
  const bool looks = fresh || steps < 1.5F || self.step.is_turn_of(self.index, std::lround(steps));
  const bool sees = !blind && (looks ? look_at(self, self.target()) == Sight::kVisible
                                     : seen != Targets::kNone && self.target().active);
  const int32_t seen_now = sees ? self.target_index() : Targets::kNone;
  if (seen_now != seen) {
    if (seen != Targets::kNone)
      events.emplace_back(AgentEvent::kTargetLost, crowd, self.index, seen);
    if (sees) events.emplace_back(AgentEvent::kTargetSeen, crowd, self.index, seen_now);
    seen = seen_now;
  }
  float& search_left = crowd[kSearchSecondsLeft][self.index];
  search_left = sees ? eyes.memory_time : std::max(search_left - self.step.dt, 0.F);
  if (sees && looks) remember(self, self.target().anchor);
  return sees;
}

void forget_sight(Crowd& crowd, size_t agent, AgentEvents& events) {
  if (!crowd[kSeenTarget].allocated()) return;
  crowd[kSearchSecondsLeft][agent] = 0;
  const int32_t seen = std::exchange(crowd[kSeenTarget][agent], Targets::kNone);
  if (seen != Targets::kNone) events.emplace_back(AgentEvent::kTargetLost, crowd, agent, seen);
}

namespace {

void adopt_sight(Crowd& crowd, size_t agent, const Profile& profile, AgentEvents& events) {
  if (!profile.line_of_sight.enabled) forget_sight(crowd, agent, events);
}

void explain_sight(const Agent& self, Explanation& explanation) {
  explanation.sight =
      self.quarry() == quarry::kNone ? look_at(self, self.target()) : Sight::kVisible;
}

}  // namespace

constinit const Behavior kLineOfSight{.adopt_profile = adopt_sight, .explain = explain_sight};

}  // namespace hordewire
