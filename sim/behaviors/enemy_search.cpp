#include "sim/behaviors/enemy_search.h"

#include "sim/behaviors/line_of_sight.h"
#include "sim/behaviors/out_of_sight.h"
#include "sim/behaviors/reach.h"

namespace hordewire {
namespace {

/// An escort fights only those who are within so many times its range of the one that it follows.
constexpr double kLeashShare = 1.25;
/// The share of the ring round an enemy that may be filled. The rest is usually its own side's.
constexpr double kMobShare = 0.65;
/// Each other that has picked an enemy makes it seem so much further off, which spreads the blows.
constexpr double kMeleeRivalM = 0.5;
constexpr double kRangedRivalM = 1.5;
constexpr double kAroundItselfM = 2;
/// Posts are up to a few steps old.
constexpr double kPostSlackM = 1;
constexpr size_t kMostScannedInRow = 16;
/// So many of the best in a box are tried with casts.
constexpr size_t kMostTried = 3;

}  // namespace

bool EnemySearch::is_in_reach(size_t other) const {
  return is_within(other, self_.profile.reach_from_centre());
}

[[gnu::always_inline]] inline bool EnemySearch::is_near(size_t other, double range) const {
  range += self_.step.profile_of(other).body.radius;
  return length_sq(get(self_.crowd.position, other) - self_.position) <= range * range &&
         (!self_.crowd.z.allocated() ||
          striking_distance_sq(self_.position, self_.crowd.spot_of(other)) <= range * range);
}

bool EnemySearch::is_within(size_t other, double range) const { return is_near(other, range); }

bool EnemySearch::is_mobbed(size_t other) const {
  if (fights_from_afar(self_.profile)) return false;
  const double body = self_.profile.body.radius;
  const double ring = self_.step.profile_of(other).body.radius + body;
  return (mobs_[other] + 1) * body > kMobShare * std::numbers::pi * ring && !is_in_reach(other);
}

bool EnemySearch::perceives(size_t other) {
  if (!self_.profile.perceives()) return true;
  const Spot position = self_.crowd.spot_of(other);
  const bool sees =
      !is_lost(self_.profile, position - self_.position) &&
      (!self_.profile.line_of_sight.enabled || look_at(self_, position) == Sight::kVisible);
  has_seen_any_ |= sees;
  return sees;
}

bool EnemySearch::can_fight(size_t other) {
  const Spot position = self_.crowd.spot_of(other);
  const double radius = self_.step.profile_of(other).body.radius;
  const uint16_t escorted = self_.assigned_target();
  if (escorted != Targets::kNone && !self_.is_hostile_to(escorted) &&
      length(self_.nearest_point_of(self_.step.targets[escorted]) - position) >
          kLeashShare * self_.profile.targeting.range)
    return false;
  if (!perceives(other)) return false;
  if (self_.profile.pursues() ? can_get_at(self_, position, radius) : !self_.profile.strike.enabled)
    return true;
  return can_hit(self_, position, radius, self_.step.profile_of(other).view);
}

bool EnemySearch::can_keep(size_t enemy) {
  return enemies_[self_.crowd.profile_of(enemy)] &&
         is_within(enemy, kEscapeShare * self_.profile.enemy_range()) && can_fight(enemy);
}

std::optional<size_t> EnemySearch::best_in(const Rect& box, double range) {
  using Scored = std::pair<double, size_t>;
  std::array<Scored, kMostTried> best;
  best.fill({Rect::kInfinity, 0});
  const double rival_m = fights_from_afar(self_.profile) ? kRangedRivalM : kMeleeRivalM;
  const bool stays_put = !self_.profile.pursues() && self_.profile.strike.enabled;
  self_.step.rows.for_each_run(box, [&](size_t first, size_t last) {
    const size_t stride = 1 + (last - first) / kMostScannedInRow;
    for (size_t i = first + (stride > 1 ? (self_.index + self_.step.number) % stride : 0); i < last;
         i += stride) {
      if (!enemies_[self_.crowd.profile_of(i)] || !is_near(i, range) ||
          (stays_put && !is_in_reach(i)))
        continue;
      // Those on another floor would crowd out the ones that it can get at.
      if (!self_.is_level_with(i) && !fights_from_afar(self_.profile) &&
          !self_.level.holds(self_.crowd.spot_of(i)))
        continue;
      const bool is_mobbed_now = is_mobbed(i);
      // It is still seen, so that a guard comes to help.
      if (is_mobbed_now && !has_seen_any_) perceives(i);
      const Scored scored{distance(i) + rival_m * mobs_[i], i};
      if (is_mobbed_now || scored >= best.back()) continue;
      best.back() = scored;
      std::ranges::sort(best);
    }
  });
  for (const auto& [score, other] : best) {
    if (score == Rect::kInfinity) break;
    if (can_fight(other)) return other;
    was_thwarted_ = true;
  }
  return {};
}

std::optional<size_t> EnemySearch::best_round_itself(double range) {
  return best_in(Rect::around(self_.position, range + self_.step.profiles.ordinary_radius()),
                 range);
}

std::optional<size_t> EnemySearch::best_near(Vec2 post) {
  const double range = self_.profile.enemy_range();
  const Cell square = cell_at(post * (1 / Fronts::kSquareM));
  const Rect box = Rect::around(Vec2{square.x + 0.5, square.y + 0.5} * Fronts::kSquareM,
                                Fronts::kSquareM / 2 + kPostSlackM);
  const bool is_too_far = length(box.clamp(self_.position) - self_.position) >
                          range + self_.step.profiles.largest_radius();
  return is_too_far ? std::nullopt : best_in(box, range);
}

std::optional<size_t> EnemySearch::at_hand() {
  if (fights_from_afar(self_.profile)) return {};
  return best_round_itself(
      std::min(self_.profile.reach_from_centre(), kAroundItselfM + self_.profile.body.radius));
}

std::optional<size_t> EnemySearch::best(const Fronts::Nearest& posts) {
  constexpr double kDiagonalM = 1.5 * Fronts::kSquareM;
  constexpr uint64_t kProbes = 4;
  const double range = self_.profile.enemy_range();
  if (posts.count > 0 && posts.posts[0].distance_sq < kDiagonalM * kDiagonalM) {
    if (const auto found = best_round_itself(std::min(range, kAroundItselfM))) return found;
  }
  for (const auto& [distance_sq, post] : posts.found()) {
    if (const auto found = best_near(post)) return found;
  }
  // The nearest are behind a wall, and others may not be. Each look tries other parts of its range.
  for (uint64_t probe = 0; was_thwarted_ && posts.count == posts.wanted && probe < kProbes;
       ++probe) {
    const uint64_t draw = self_.step.number * kProbes + probe;
    const uint32_t id = self_.crowd.id[self_.index];
    const Vec2 point =
        self_.position + direction_at(noise(draw, id, 0)) * (range * std::sqrt(noise(draw, id, 1)));
    const Spot post = self_.step.fronts.nearest_enemies(self_.profile, point, 1).posts[0].at;
    if (std::ranges::count(posts.found(), post, &Fronts::Nearest::Post::at) > 0) continue;
    if (const auto found = best_near(post)) return found;
  }
  return {};
}

}  // namespace hordewire
