#include "sim/state/profiles.h"

#include <numeric>
#include <utility>

#include "base/portable_math.h"
#include "sim/crowd/scratch.h"

namespace hordewire {
namespace {

/// A difference in log mass is then about m2 / (m1 + m2) - 1/2, with no division.
constexpr double kLogMassPerOctave = 0.17;
constexpr float kOrdinaryOverMedian = 2.5F;
constexpr double kRareShare = 0.02;

float flag(bool value) { return value ? 1.0F : 0.0F; }

}  // namespace

void Profiles::set(size_t index, const Profile& profile) {
  HORDEWIRE_REQUIRE(index <= size() && index < kMaxProfiles);
  profiles_.resize(std::max(size(), index + 1));
  populations_.resize(size());
  profiles_[index] = profile;
  relate(index);
  changed_ = true;
}

// The numbers depend only on the list of profiles, and so are the same after a checkpoint.
void Profiles::relate(size_t index) {
  enemies_.resize(size());
  passing_sets_.clear();
  for (size_t other = 0; other < size(); ++other) {
    Profile& profile = profiles_[other];
    enemies_[index][other] = profiles_[index].fights(profile);
    enemies_[other][index] = profile.fights(profiles_[index]);
    const auto first_ally = std::ranges::find_if(profiles_, [&](const Profile& ally) {
      return ally.targeting.team == profile.targeting.team &&
             ally.targeting.hostile_to == profile.targeting.hostile_to;
    });
    profile.side = static_cast<uint16_t>(1 + first_ally - profiles_.begin());
    const Tags& passed = profile.body.passes_tags;
    const auto number =
        static_cast<size_t>(std::ranges::find(passing_sets_, passed) - passing_sets_.begin());
    if (!passed.empty() && number == passing_sets_.size()) passing_sets_.push_back(passed);
    profile.view = static_cast<uint16_t>(passed.empty() ? 0 : number + 1);
  }
  HORDEWIRE_REQUIRE(passing_sets_.size() <= kMaxPassingSets);
}

double Profiles::metres_per_health(size_t index) const {
  constexpr size_t kAbreastAtADoor = 4;
  constexpr double kQuickestStrikeSeconds = 0.05;
  const Profile& profile = profiles_[index];
  const Profile::Strike& strike = profile.strike;
  const size_t attackers = std::clamp<size_t>(
      populations_[index], 1, std::min<size_t>(strike.max_attackers, kAbreastAtADoor));
  const double seconds =
      std::max<double>(strike.windup + strike.recovery + strike.cooldown, kQuickestStrikeSeconds);
  return profile.movement.max_speed * seconds / (strike.damage * static_cast<double>(attackers));
}

void Profiles::count_agents(size_t index, ptrdiff_t change) {
  HORDEWIRE_REQUIRE(index < size() && std::cmp_greater_equal(populations_[index], -change));
  populations_[index] += change;
  changed_ = true;
}

void Profiles::refresh() {
  if (!std::exchange(changed_, false)) return;
  in_use_.clear();
  largest_radius_ = top_speed_ = 0;
  widest_sense_ = kSenseM;
  for (size_t index = 0; index < size(); ++index) {
    if (populations_[index] == 0) continue;
    const Profile& profile = profiles_[index];
    in_use_.push_back(index);
    largest_radius_ = std::max(largest_radius_, profile.body.radius);
    widest_sense_ = std::max(widest_sense_, profile.personal_space.distance);
    top_speed_ =
        std::max(top_speed_, profile.movement.max_speed * (1 + profile.movement.speed_variation) *
                                 std::max(profile.strike.move_scale, 1.F));
  }
  std::bitset<kMaxProfiles> populated;
  for (const size_t index : in_use_) populated.set(index);
  at_war_.reset();
  for (const size_t index : in_use_) at_war_[index] = (enemies_[index] & populated).any();
  choose_ordinary_radius();
  table_.size = size();
  for (size_t index = 0; index < size(); ++index) tabulate(index);
}

// A body is large if it is rare, so that tall rows would not pay, or so much wider than most that
// a row's share of candidates would not reach across it.
void Profiles::choose_ordinary_radius() {
  std::vector<size_t> by_radius = in_use_;
  std::ranges::stable_sort(by_radius, {}, [&](size_t i) { return profiles_[i].body.radius; });
  const size_t total = std::reduce(populations_.begin(), populations_.end());
  size_t smaller = 0;
  float median = 0;
  for (const size_t index : by_radius) {
    const float radius = profiles_[index].body.radius;
    if (2 * smaller < total) median = radius;
    const bool rare =
        static_cast<double>(total - smaller) <= kRareShare * static_cast<double>(total);
    if (rare || radius > kOrdinaryOverMedian * median) return;
    ordinary_radius_ = radius;
    smaller += populations_[index];
  }
}

void Profiles::tabulate(size_t index) {
  const Profile& profile = profiles_[index];
  ProfileTable& t = table_;
  t.set(index, profile);
  t.row_radius[index] =
      profile.body.solid && !is_large(index) ? profile.body.radius : Scratch::kAbsent;
  t.log_mass[index] = static_cast<float>(kLogMassPerOctave * portable_log2(profile.body.mass));
  t.sense[index] = std::max(kSenseM, profile.personal_space.distance);
  t.turn_speed[index] = profile.movement.turn_speed_deg / 360;

  t.surrounds[index] = flag(profile.surround.enabled && !profile.orbit.enabled);
  t.drift[index] = profile.surround.drift_weight * profile.approach.weight;
  const bool spaced = profile.personal_space.distance > 1e-3F;
  t.space_weight[index] = spaced ? profile.personal_space.weight : 0;
  t.per_space_distance[index] = spaced ? 1 / profile.personal_space.distance : 0;

  t.ranged[index] = flag(profile.is_ranged());
  t.pursues[index] = flag(profile.pursues());
  t.watches[index] =
      flag(profile.pursues() || profile.strike.enabled || profile.line_of_sight.enabled);
  t.route_weight[index] = profile.approach.enabled
                              ? profile.approach.weight
                              : std::max(profile.prediction.weight, profile.orbit.weight);
  t.strike_speed[index] = profile.strike.enabled ? profile.strike.move_scale : 1;
  t.avoid_radians[index] = static_cast<float>(profile.avoid_bounds.angle_deg / 360 * kTau);
}

}  // namespace hordewire
