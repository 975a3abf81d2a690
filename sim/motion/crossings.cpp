#include "sim/motion/crossings.h"

#include "sim/behaviors/strike.h"
#include "sim/state/agent.h"
#include "sim/state/crossing.h"

namespace hordewire {
namespace {

using Kind = OffMeshLink::Kind;

/// An agent steps on from so far beyond its body, so that two cannot wedge each other at the mouth.
constexpr double kStepsOnWithinM = 0.45;
/// Where others stand on a landing, an agent comes down in the widest gap within this of it.
constexpr double kLandingM = 0.7;
/// A landing is full while those who stand there overlap by this share of their two radii.
constexpr double kSqueezedShare = 0.12;
constexpr float kStandsAfterSeconds = 0.5F;

/// Returns where an agent is when it has gone `share` of the way.
Spot along_arc(Kind kind, Spot from, Spot to, double run_up, double share) {
  constexpr double kLeastLeapM = 0.4;
  constexpr double kLeapInLength = 0.2;
  const double across = length(to - from);
  const double rise = to.z - from.z;
  const auto at = [&](double of_plan, double z) { return Spot{from + (to - from) * of_plan, z}; };
  switch (kind) {
    case Kind::kTeleport: return from;
    case Kind::kDrop: {
      constexpr double kRunUpPace = 2.5;
      const double until = run_up / kRunUpPace;
      if (share < until) return at(share * kRunUpPace, from.z);
      const double fallen = (share - until) / (1 - until);
      return at(run_up + (1 - run_up) * fallen,
                from.z + rise * (rise < 0 ? fallen * fallen : fallen * (2 - fallen)));
    }
    case Kind::kJump: break;
    case Kind::kClimb: {
      // It goes up before it goes over, and over before it goes down.
      const double gone = share * (across + std::abs(rise));
      const double climbed = std::clamp(gone - (rise < 0 ? across : 0), 0.0, std::abs(rise));
      return at((gone - climbed) / std::max(across, 1e-9), from.z + std::copysign(climbed, rise));
    }
  }
  const double leap = std::max(kLeastLeapM, kLeapInLength * across) + std::abs(rise) / 4;
  return at(share, from.z + rise * share + 4 * leap * share * (1 - share));
}

Footing landing_of(const Agent& self, const LinkLane& lane) {
  const double radius = self.profile.body.radius;
  const Level& view = self.step.level.view(self.profile.view);
  const Footing free = view.put_down(lane.to, radius);
  const Level& level = view.on_floor(free.floor);
  return level.footing_at(level.slide(free, free, radius), free.z);
}

/// Those who stand on a landing are pushed aside for as long as they have anywhere to go. Returns
/// nothing once they have not. Those who wait to come the other way do not count, or both ends
/// would wait for ever.
std::optional<Footing> find_room(const Agent& self, const Footing& landing) {
  constexpr size_t kMostBodies = 24;
  const Crowd& crowd = self.crowd;
  const double radius = self.profile.body.radius;
  const double reach = kLandingM + 2 * radius;
  std::vector<size_t> near;
  self.step.rows.for_each_run(Rect::around(landing, reach), [&](size_t first, size_t last) {
    for (size_t i = first; i < last && near.size() < kMostBodies; ++i) {
      if (self.step.profile_of(i).body.solid && crowd.is_level_with(i, landing.z) &&
          !crowd.is_crossing(i) && length(get(crowd.position, i) - landing) < reach &&
          !is_bound_for_a_lane(crowd, i))
        near.push_back(i);
    }
  });
  const auto stands = [&](size_t i) { return crowd.stalled[i] > kStandsAfterSeconds; };
  if (!self.profile.body.solid || std::ranges::none_of(near, stands)) return landing;
  // This is 1 for bodies that just touch.
  const auto spacing = [&](Vec2 at, double own_radius, size_t skipped) {
    double least = Rect::kInfinity;
    for (const size_t i : near) {
      if (i != skipped)
        least = std::min(least, length(get(crowd.position, i) - at) /
                                    (own_radius + self.step.profile_of(i).body.radius));
    }
    return least;
  };
  const auto is_squeezed = [&](size_t i) {
    return spacing(get(crowd.position, i), self.step.profile_of(i).body.radius, i) <
           1 - kSqueezedShare;
  };
  if (std::ranges::any_of(near, is_squeezed)) return {};
  const Level& level = self.step.level.view(self.profile.view).on_floor(landing.floor);
  std::array<Vec2, 9> spots{landing};
  for (size_t i = 1; i < spots.size(); ++i)
    spots[i] = level.slide(landing, landing + direction_at(static_cast<double>(i) / 8) * kLandingM,
                           radius);
  return level.footing_at(
      std::ranges::max(spots, {},
                       [&](Vec2 at) { return std::min(spacing(at, radius, SIZE_MAX), 1.0); }),
      landing.z);
}

int32_t run_up_to(const Agent& self, Vec2 landing) {
  int32_t parts = 0;
  const auto is_over_ground = [&] {
    return self.level.holds(
        {self.position + (landing - self.position) * (1.0 * parts / crossing::kRunUpScale),
         self.position.z});
  };
  while (self.level.floors() && parts < crossing::kRunUpScale - 1 && is_over_ground()) ++parts;
  return parts;
}

/// Returns for how many steps the lane is then busy.
uint64_t step_on(const Agent& self, const LinkLane& lane, const Footing& landing,
                 AgentEvents& events) {
  Crowd& crowd = self.crowd;
  const size_t i = self.index;
  const uint32_t steps = steps_for(lane.seconds, self.step.dt);
  crowd.crossing[i] = steps;
  crossing::kKind.set(crowd[kCrossingWay][i], lane.link->kind);
  crossing::kSteps.set(crowd[kCrossingWay][i], steps);
  crossing::kRunUp.set(crowd[kCrossingWay][i], run_up_to(self, landing));
  set(crowd[kCrossingFrom], i, self.position);
  set(crowd[kCrossingTo], i, landing);
  crowd[kCrossingFromZ][i] = static_cast<float>(self.position.z);
  crowd[kCrossingToZ][i] = static_cast<float>(landing.z);
  cancel_strike(crowd, i, events);
  traits::kCourse.set(self.traits, Course::kDirect);
  if (crowd.passage.allocated()) crowd.passage[i] = 0;
  // The next follows a body's width behind, and no sooner than it could on foot.
  const double width = 2 * self.profile.body.radius;
  const double metres = length(lane.to - lane.from) + std::abs(lane.to.z - lane.from.z);
  const double seconds = std::max(lane.seconds * width / std::max(metres, width),
                                  width / std::max<double>(self.profile.movement.max_speed, 1));
  return steps_for(static_cast<float>(seconds), self.step.dt);
}

void land(const Step& step, size_t agent, Spot landing) {
  Crowd& crowd = step.crowd;
  if (crowd.floor.allocated()) crowd.floor[agent] = step.level.locate(landing).floor;
  if (crowd.wall_clearance.allocated()) crowd.wall_clearance[agent] = 0;
  const Agent self(step, agent);
  // An obstacle may have been put there since it set out.
  const Footing free =
      self.level.put_down(self.level.footing_at(landing, landing.z), self.profile.body.radius);
  set(step.scratch.next_position, agent, free);
  crowd.z[agent] = static_cast<float>(free.z);
  if (crowd.floor.allocated()) crowd.floor[agent] = free.floor;
  if (length(free - landing) > 1) crowd.note_jump(agent);
  crowd[kLane][agent] = 0;
  crowd.milestone[agent] = kEndlessM;
  traits::kState.set(self.traits, AgentState::kIdle);
  traits::kReplan.set(self.traits, true);
}

}  // namespace

void Crossings::begin(const Step& step, AgentEvents& events) {
  Crowd& crowd = step.crowd;
  if (!crowd.crossing.allocated()) return;
  std::erase_if(busy_until_, [&](const auto& lane) { return lane.second <= step.number; });
  std::vector<std::tuple<uint32_t, double, size_t>> waiting;
  for (size_t i = 0; i < crowd.size(); ++i) {
    if (!is_bound_for_a_lane(crowd, i) || crowd.action_of(i) == Action::kStunned) continue;
    const double distance = length(get(crowd.waypoint, i) - get(crowd.position, i));
    if (distance < step.profile_of(i).body.radius + kStepsOnWithinM)
      waiting.emplace_back(crowd[kLane][i], distance, i);
  }
  std::ranges::sort(waiting);
  for (uint32_t last = 0; const auto& [id, distance, agent] : waiting) {
    const LinkLane* lane = step.level.links().find(id);
    if (std::exchange(last, id) == id || busy_until_.contains(id) || !lane) continue;
    const Agent self(step, agent);
    // The link may have been changed since the agent planned.
    if (!lane->link->profiles[crowd.profile_of(agent)] ||
        !are_level(self.position.z, lane->from.z) ||
        length(lane->from - self.position) > 4 * (self.profile.body.radius + kStepsOnWithinM))
      continue;
    if (const std::optional<Footing> landing = find_room(self, landing_of(self, *lane)))
      busy_until_[id] = step.number + step_on(self, *lane, *landing, events);
  }
  for (size_t i = 0; i < crowd.size(); ++i) {
    if (crowd.crossing[i] == 0) continue;
    step.scratch.row_radius[i] = Scratch::kAbsent;
    set(step.scratch.desired_velocity, i, {});
    traits::kState.set(crowd.traits[i], AgentState::kCrossing);
    crowd.stalled[i] = 0;
  }
}

bool Crossings::carry(const Step& step) {
  Crowd& crowd = step.crowd;
  bool all_glide = true;
  for (size_t i = 0; crowd.crossing.allocated() && i < crowd.size(); ++i) {
    if (crowd.crossing[i] == 0) continue;
    const int32_t way = crowd[kCrossingWay][i];
    const auto kind = Kind(crossing::kKind.get(way));
    const Spot from{get(crowd[kCrossingFrom], i), crowd[kCrossingFromZ][i]};
    const Spot to{get(crowd[kCrossingTo], i), crowd[kCrossingToZ][i]};
    const double left = 1.0 * --crowd.crossing[i] / std::max(crossing::kSteps.get(way), 1);
    const Spot at =
        along_arc(kind, from, to, 1.0 * crossing::kRunUp.get(way) / crossing::kRunUpScale,
                  std::max(1 - left, 0.0));
    set(step.scratch.next_position, i, at);
    crowd.z[i] = static_cast<float>(at.z);
    if (left == 0) land(step, i, to);
    const bool teleports = kind == Kind::kTeleport;
    const Vec2 shift =
        teleports ? Vec2{} : get(step.scratch.next_position, i) - get(crowd.position, i);
    set(step.scratch.next_moved, i, shift * (1 / step.dt));
    set(crowd.velocity, i,
        clamp_length(shift * (1 / step.dt), step.profile_of(i).movement.max_speed));
    step.scratch.longest_move_m =
        std::max(step.scratch.longest_move_m, static_cast<float>(length(shift)));
    if (!teleports && to != from) crowd.facing[i] = static_cast<float>(turns_of(to - from));
    if (!teleports || left > 0) continue;
    crowd.note_jump(i);
    all_glide = false;
  }
  return all_glide;
}

}  // namespace hordewire
