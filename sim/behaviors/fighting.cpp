#include "sim/behaviors/fighting.h"

#include <vector>

#include "sim/behaviors/enemy_search.h"
#include "sim/behaviors/field_keys.h"
#include "sim/behaviors/idle.h"
#include "sim/behaviors/line_of_sight.h"
#include "sim/behaviors/orbit.h"
#include "sim/behaviors/out_of_sight.h"
#include "sim/behaviors/strike.h"
#include "sim/behaviors/target_choice.h"

namespace hordewire {
namespace {

/// An agent that is far from every enemy looks only once in so many steps.
constexpr uint64_t kDistantPeriodSteps = 4 * Fronts::kPeriodSteps;
/// One that has been held up for this long looks for an enemy that is nearer.
constexpr float kLooksAgainSeconds = 0.6F;
/// One that is slower than this, and this far out of reach, is in a rear rank and seldom looks.
constexpr float kRearRankSpeed = 1.5F;
constexpr float kRearRankBeyondM = 3;
/// A marcher turns to a target, or from one, only for a gain of this share.
constexpr double kMarchGainShare = 0.1;

struct Decision {
  uint32_t agent = 0;
  int32_t quarry = quarry::kNone;
  /// Where a marcher is bound.
  Vec2 post;
};

void enable_fighting(const Step& step) {
  Crowd& crowd = step.crowd;
  crowd.enable_all(crowd.quarry, crowd.waypoint);
  if (step.level.blocks_anything() || step.targets.has_bases()) crowd.enable(crowd.passage);
  if (step.profiles.any_has_enemies()) crowd.enable_all(crowd[kVictim], crowd[kEnemyDistance]);
  step.scratch.fit_fighting(crowd);
}

/// Returns how far off the target is that the agent would go for instead of an enemy agent.
double distance_to_hostile_target(const Agent& self) {
  const bool has_one =
      self.has_order() || self.assigned_target() != Targets::kNone || self.profile.perceives();
  const uint16_t index = !has_one                             ? nearest_hostile_target(self)
                         : self.crowd.is_informed(self.index) ? self.target_index()
                                                              : Targets::kNone;
  if (!self.step.targets[index].active || !self.is_hostile_to(index)) return Rect::kInfinity;
  return length(self.nearest_point_of(self.step.targets[index]) - self.position);
}

/// An agent that holds an enemy changes only for one that it can strike at once, or when it is held
/// up, for one that is clearly nearer.
size_t keep_or_change(const Agent& self, size_t enemy, EnemySearch& search) {
  constexpr double kNearerByM = 1;
  if (search.is_in_reach(enemy)) return enemy;
  if (const auto at_hand = search.at_hand()) return *at_hand;
  if (self.crowd.stalled[self.index] < kLooksAgainSeconds) return enemy;
  const auto other = search.best(self.step.fronts.nearest_enemies(self.profile, self.position, 2));
  return other && search.distance(*other) + kNearerByM < search.distance(enemy) ? *other : enemy;
}

/// A settled agent only steps straight ahead. As a front wears away, the ranks behind it would be
/// left standing in wedges, so they are stirred for as long as the losses go on.
void close_ranks(const Agent& self) {
  float& stalled = self.crowd.stalled[self.index];
  if (self.quarry() >= quarry::kFirstAgent || self.quarry() == quarry::kMarch) {
    if (self.step.fronts.have_losses() && self.crowd.course_of(self.index) != Course::kStranded)
      stalled = std::min(stalled, kLooksAgainSeconds);
  }
}

Decision decide_on_enemy(const Agent& self) {
  Decision decision{static_cast<uint32_t>(self.index)};
  if (!self.step.profiles.has_enemies(self.crowd.profile_of(self.index)) ||
      !self.is_free_to_fight())
    return decision;
  close_ranks(self);
  EnemySearch search(self);
  float& distance = self.crowd[kEnemyDistance][self.index];
  if (const auto enemy = self.crowd.enemy_of(self.index); enemy && search.can_keep(*enemy)) {
    const size_t kept = keep_or_change(self, *enemy, search);
    distance = static_cast<float>(search.distance(kept) - self.step.profile_of(kept).body.radius);
    decision.quarry = quarry::of_agent(kept);
    return decision;
  }

  const bool is_near = distance < self.profile.enemy_range() + 2 * Fronts::kSquareM;
  const Fronts::Nearest posts =
      self.step.fronts.nearest_enemies(self.profile, self.position, is_near ? 3 : 1);
  const double to_post = std::sqrt(posts.posts[0].distance_sq);
  distance =
      posts.count > 0 ? static_cast<float>(to_post - self.step.profiles.largest_radius()) : 0;
  if (posts.count == 0) return decision;
  const double to_target = distance_to_hostile_target(self);
  const bool cut_off = self.crowd.course_of(self.index) != Course::kDirect;
  if (const auto enemy = search.best(posts);
      enemy && (cut_off || search.distance(*enemy) < to_target)) {
    decision.quarry = quarry::of_agent(*enemy);
    return decision;
  }

  decision.post = posts.posts[0].at;
  if (FieldKeys::of(self).weighs_by_route() &&
      (self.quarry() != quarry::kNone || self.target_index() != Targets::kNone)) {
    if (self.target_index() == Targets::kNone) decision.quarry = quarry::kMarch;
    return decision;
  }
  const bool knows =
      search.has_seen_any() || (!self.profile.line_of_sight.enabled &&
                                !is_lost(self.profile, decision.post - self.position));
  const double bias = self.target_index() == Targets::kNone ? kMarchGainShare : -kMarchGainShare;
  if (knows && !self.has_order() && self.profile.pursues() &&
      self.assigned_target() == Targets::kNone && to_post < to_target * (1 + bias))
    decision.quarry = quarry::kMarch;
  return decision;
}

/// One that has lost sight of its enemy searches where that was, as it would for a target.
void give_up_quarry(const Agent& self) {
  Crowd& crowd = self.crowd;
  const std::optional<size_t> enemy = crowd.enemy_of(self.index);
  if (self.profile.line_of_sight.enabled && crowd[kLastSeen].allocated() &&
      (enemy || self.quarry() == quarry::kMarch)) {
    remember(self, enemy ? Spot{get(crowd.waypoint, self.index), crowd.z_of(*enemy)}
                         : self.ground_at(get(crowd.waypoint, self.index)));
    crowd[kSearchSecondsLeft][self.index] = self.profile.line_of_sight.memory_time;
  }
  crowd.quarry[self.index] = quarry::kNone;
  traits::kCourse.set(self.traits, Course::kDirect);
  traits::kReplan.set(self.traits, true);
}

void take_quarry(const Agent& self, int32_t quarry, AgentEvents& events) {
  Crowd& crowd = self.crowd;
  if (self.quarry() == quarry) return;
  if (order_kind(crowd, self.index) == Order::kInvestigate) end_order(crowd, self.index);
  // A change of enemy is no reason for one that is hemmed in to press on, unless the last has died.
  if (self.quarry() == quarry::kNone) crowd.stalled[self.index] = 0;
  if (self.quarry() != quarry::kMarch || !self.level.blocks_anything())
    crowd.milestone[self.index] = kEndlessM;
  crowd.quarry[self.index] = quarry;
  if (crowd.passage.allocated()) crowd.passage[self.index] &= ~passage::kPlanned;
  forget_sight(crowd, self.index, events);
  self.chase(Targets::kNone);
  leave_patrol(self);
  if (self.profile.pursues()) leave_spot(crowd, self.index);
  traits::kAwareness.set(self.traits, Awareness::kInformed);
  traits::kCourse.set(self.traits, quarry == quarry::kMarch ? Course::kRouted : Course::kDirect);
  traits::kReplan.set(self.traits, quarry == quarry::kMarch);
  if (!self.profile.pursues()) traits::kState.set(self.traits, AgentState::kIdle);
  if (self.profile.orbit.enabled) fit_orbit(self, false);
}

// Agents decide in parallel, by the mobs as they were. So here, in turn, some find theirs full.
void carry_out(const Step& step, const Decision& decision, AgentEvents& events) {
  const Agent self(step, decision.agent);
  const std::optional<size_t> old_enemy = step.crowd.enemy_of(self.index);
  Column<uint32_t>& mobs = mobs_of(self);
  if (decision.quarry >= quarry::kFirstAgent) {
    const auto enemy = static_cast<size_t>(decision.quarry - quarry::kFirstAgent);
    if (EnemySearch(self).is_mobbed(enemy)) return;
    ++mobs[enemy];
  }
  if (old_enemy) --mobs[*old_enemy];
  decision.quarry == quarry::kNone ? give_up_quarry(self)
                                   : take_quarry(self, decision.quarry, events);
  if (decision.quarry == quarry::kMarch) set(step.crowd.waypoint, self.index, decision.post);
}

/// Returns whether `decision` changes the quarry. One who marches on in the open only turns.
bool is_a_change(const Agent& self, const Decision& decision) {
  const int32_t present =
      quarry::is_an_obstacle(self.quarry()) ? quarry_behind_obstacle(self) : self.quarry();
  if (decision.quarry != present) return true;
  if (self.quarry() == quarry::kMarch &&
      !(self.profile.routing.enabled && self.level.blocks_anything())) {
    set(self.crowd.waypoint, self.index, decision.post);
    traits::kCourse.set(self.traits, Course::kRouted);
  }
  return false;
}

void count_mobs(const Step& step) {
  const Crowd& crowd = step.crowd;
  Scratch& scratch = step.scratch;
  for (Words* column : {&scratch.melee_mob, &scratch.ranged_mob})
    std::fill_n(column->words(), crowd.size(), 0);
  for (size_t i = 0; i < crowd.size(); ++i) {
    if (crowd.quarry[i] < quarry::kFirstAgent) continue;
    ++(fights_from_afar(step.profile_of(i)) ? scratch.ranged_mob
                                            : scratch.melee_mob)[*crowd.enemy_of(i)];
  }
}

void adopt_side(Crowd& crowd, size_t agent, const Profile& /*profile*/, AgentEvents& events) {
  drop_quarry(crowd, agent, events);
}

void explain_fight(const Agent& self, Explanation& explanation) {
  explanation.quarry = std::min(self.quarry(), quarry::kFirstAgent);
  if (const auto enemy = self.crowd.enemy_of(self.index)) explanation.enemy = self.crowd.id[*enemy];
  if (!quarry::is_an_obstacle(self.quarry())) return;
  const std::optional<uint32_t> obstacle = self.quarry() == quarry::kOutline
                                               ? self.target().outline
                                               : self.level.breakable_at(self.goal());
  if (obstacle) explanation.add("obstacle", Explanation::ObstacleHandle{*obstacle});
}

}  // namespace

bool may_fight(const Step& step) {
  return step.crowd.quarry.allocated() || step.profiles.any_has_enemies() ||
         step.targets.has_bases() ||
         (step.level.has_breakables() && step.profiles.any_in_use([](const Profile& profile) {
           return profile.breaks_obstacles();
         }));
}

void choose_enemies(const Step& step, bool all_look, AgentEvents& events) {
  enable_fighting(step);
  Crowd& crowd = step.crowd;
  count_mobs(step);
  if (!crowd[kEnemyDistance].allocated()) return;

  const float may_close_m =
      2 * step.profiles.top_speed() * step.dt * kDistantPeriodSteps + Fronts::kSquareM;
  const auto is_due = [&](size_t i) {
    const auto& table = step.profiles.table();
    const size_t profile = crowd.profile_of(i);
    const bool is_held_back =
        crowd.quarry[i] != quarry::kNone &&
        std::abs(crowd.moved.x[i]) + std::abs(crowd.moved.y[i]) < kRearRankSpeed;
    const float reach = table.body.radius[profile] + table.strike.reach[profile];
    const float looks_within = is_held_back
                                   ? reach + kRearRankBeyondM
                                   : std::max(table.targeting.range[profile], reach) + may_close_m;
    const int near =
        static_cast<int>(crowd[kEnemyDistance][i] < looks_within) | static_cast<int>(all_look);
    return traits::kReplan.get(crowd.traits[i]) |
           static_cast<int>(step.is_turn_of(i, kDistantPeriodSteps)) |
           (near & static_cast<int>(step.is_turn_of(i, Fronts::kPeriodSteps)));
  };
  std::vector<std::vector<Decision>> decisions(Workers::range_count(crowd.size()));
  for_each_agent(
      step, [](const Profile&) { return true; }, is_due,
      [&](const Agent& self) {
        if (is_striking_quarry(crowd, self.index) || crowd.is_crossing(self.index)) return;
        decisions[self.index / Workers::kRangeSize].push_back(decide_on_enemy(self));
      });
  for (const std::vector<Decision>& some : decisions) {
    for (const Decision& decision : some) {
      if (is_a_change(Agent(step, decision.agent), decision)) carry_out(step, decision, events);
    }
  }
}

void track_enemies(const Step& step) {
  constexpr double kLeastAimM = 0.01;
  enable_fighting(step);
  Crowd& crowd = step.crowd;
  step.workers.for_ranges(crowd.size(), [&](Range range) {
    for (size_t i = range.begin; i < range.end; ++i) {
      if (crowd.quarry[i] < quarry::kFirstAgent) continue;
      const size_t enemy = *crowd.enemy_of(i);
      const Vec2 centre = get(crowd.position, enemy);
      const Vec2 back = get(crowd.position, i) - centre;
      const double range_m = length(back);
      const double radius =
          std::min<double>(step.profile_of(enemy).body.radius, range_m - kLeastAimM);
      set(crowd.waypoint, i, radius > 0 ? centre + back * (radius / range_m) : centre);
      set(step.scratch.quarry_velocity, i, get(crowd.moved, enemy));
    }
  });
}

constinit const Behavior kFighting{.adopt_profile = adopt_side, .explain = explain_fight};

}  // namespace hordewire
