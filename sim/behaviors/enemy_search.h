#pragma once

#include <optional>

#include "sim/behaviors/reach.h"
#include "sim/state/agent.h"

namespace hordewire {

/// Archers and towers do not take up the ground round their enemy, so they are counted apart.
inline bool fights_from_afar(const Profile& profile) {
  return profile.is_ranged() || !profile.pursues();
}

/// How many of those who fight as this agent does have picked each agent.
inline Column<uint32_t>& mobs_of(const Agent& self) {
  return fights_from_afar(self.profile) ? self.step.scratch.ranged_mob
                                        : self.step.scratch.melee_mob;
}

/// One agent's look round for an enemy agent. The work is bounded, however dense the crowd is.
/// Agents are named by index.
class EnemySearch {
 public:
  explicit EnemySearch(const Agent& self)
      : self_(self),
        enemies_(self.step.profiles.enemies_of(self.crowd.profile_of(self.index))),
        mobs_(mobs_of(self)) {}

  double distance(size_t other) const {
    return std::sqrt(striking_distance_sq(self_.position, self_.crowd.spot_of(other)));
  }
  bool is_in_reach(size_t other) const;
  /// Whether there is no place left round `other`. One that is in reach is never mobbed.
  bool is_mobbed(size_t other) const;
  /// Whether an enemy that it has picked is still one, and has not escaped.
  bool can_keep(size_t enemy);
  /// Returns an enemy that is so near that the agent can strike it hand to hand.
  std::optional<size_t> at_hand();
  /// Returns the nearest enemy in range that it can get at and that is not mobbed, as far as a look
  /// round itself and round `posts` can tell.
  std::optional<size_t> best(const Fronts::Nearest& posts);
  /// Whether an agent that has to see its enemies has seen one, even if it could not pick that.
  bool has_seen_any() const { return has_seen_any_; }

 private:
  /// This is `is_within`, inlined into the search.
  bool is_near(size_t other, double range) const;
  /// The range is to the other's surface.
  bool is_within(size_t other, double range) const;
  bool perceives(size_t other);
  bool can_fight(size_t other);
  std::optional<size_t> best_in(const Rect& box, double range);

  std::optional<size_t> best_round_itself(double range);
  std::optional<size_t> best_near(Vec2 post);

  const Agent& self_;
  const std::bitset<kMaxProfiles>& enemies_;
  const Column<uint32_t>& mobs_;
  bool has_seen_any_ = false;
  /// It has found an enemy that it cannot see or get at.
  bool was_thwarted_ = false;
};

}  // namespace hordewire
