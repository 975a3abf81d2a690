#include "sim/behaviors/enemy_search.h"

#include "sim/behaviors/line_of_sight.h"
#include "sim/behaviors/out_of_sight.h"
#include "sim/behaviors/reach.h"

namespace hordewire {
namespace {

/// An enemy has escaped when it is this many times the range away.
constexpr double kEscapeShare = 1.25;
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
  return is_within(other,
                   self_.profile.reach_from_centre() + self_.step.profile_of(other).body.radius);
}

bool EnemySearch::is_within(size_t other, double range) const {
  return length_sq(get(self_.crowd.position, other) - self_.position) <= range * range;
}

bool EnemySearch::is_mobbed(size_t other) const {
  if (fights_from_afar(self_.profile)) return false;
  const double body = self_.profile.body.radius;
  const double ring = self_.step.profile_of(other).body.radius + body;
  return (mobs_[other] + 1) * body > kMobShare * std::numbers::pi * ring && !is_in_reach(other);
}

bool EnemySearch::perceives(size_t other) {
  if (!self_.profile.perceives()) return true;
  const Vec2 position = get(self_.crowd.position, other);
  const bool sees =
      !is_lost(self_.profile, position - self_.position) &&
      (!self_.profile.line_of_sight.enabled || look_at(self_, position) == Sight::kVisible);
  has_seen_any_ |= sees;
  return sees;
}

bool EnemySearch::can_fight(size_t other) {
  const Vec2 position = get(self_.crowd.position, other);
  const double radius = self_.step.profile_of(other).body.radius;
  const uint16_t escorted = self_.assigned_target();
  if (escorted != Targets::kNone && !self_.is_hostile_to(escorted) &&
      length(self_.nearest_point_of(self_.step.targets[escorted]) - position) >
          kLeashShare * self_.profile.targeting.range)
    return false;
  if (!perceives(other)) return false;
  if (self_.profile.pursues())
    return can_get_at(self_, position, radius) || can_hit(self_, position, radius);
  return !self_.profile.strike.enabled || can_hit(self_, position, radius);
}

bool EnemySearch::can_keep(size_t enemy) {
  return enemies_[self_.crowd.profile_of(enemy)] &&
         is_within(enemy, kEscapeShare * self_.profile.targeting.range) && can_fight(enemy);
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
      if (!enemies_[self_.crowd.profile_of(i)] || !is_within(i, range) ||
          (stays_put && !is_in_reach(i)))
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
    if (score < Rect::kInfinity && can_fight(other)) return other;
  }
  return {};
}

std::optional<size_t> EnemySearch::at_hand() {
  if (fights_from_afar(self_.profile)) return {};
  const double reach = self_.profile.reach_from_centre() + self_.step.profiles.ordinary_radius();
  const double range = std::min<double>(
      {reach, kAroundItselfM + self_.profile.body.radius, self_.profile.targeting.range});
  const std::optional<size_t> found = best_in(Rect::around(self_.position, range), range);
  return found && is_in_reach(*found) ? found : std::nullopt;
}

std::optional<size_t> EnemySearch::best(const Fronts::Nearest& posts) {
  constexpr double kDiagonalM = 1.5 * Fronts::kSquareM;
  const double range = self_.profile.targeting.range;
  if (posts.count > 0 && posts.posts[0].distance_sq < kDiagonalM * kDiagonalM) {
    const double near = std::min(range, kAroundItselfM + self_.profile.body.radius);
    if (const auto found = best_in(Rect::around(self_.position, near), near)) return found;
  }
  for (const auto& [distance_sq, post] : posts.found()) {
    const Cell square = cell_at(post * (1 / Fronts::kSquareM));
    const Rect box = Rect::around(Vec2{square.x + 0.5, square.y + 0.5} * Fronts::kSquareM,
                                  Fronts::kSquareM / 2 + kPostSlackM);
    if (length_sq(box.clamp(self_.position) - self_.position) > range * range) continue;
    if (const auto found = best_in(box, range)) return found;
  }
  return {};
}

}  // namespace hordewire
