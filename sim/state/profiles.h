#pragma once

#include <algorithm>
#include <array>
#include <bitset>
#include <cstddef>
#include <vector>

#include "base/limits.h"
#include "sim/state/profile.h"

namespace hordewire {

/// Neighbours count for queueing up to this gap between surfaces.
inline constexpr float kSenseM = 0.2F;

/// What vector code looks up by an agent's profile: every parameter, in which a flag is 0 or 1, and
/// a few values that are worked out from those ahead of time.
struct ProfileTable : ParameterTable {
  size_t size = 0;
  Values row_radius, log_mass, sense, turn_speed;
  Values surrounds, drift, space_weight, per_space_distance;
  Values pursues, watches, route_weight, strike_speed, avoid_radians, ranged;
};

/// A room's profiles, and how many agents have each.
class Profiles {
 public:
  /// Replaces profile `index`, or adds it if that is the next one.
  void set(size_t index, const Profile& profile);
  void count_agents(size_t index, ptrdiff_t change);

  size_t size() const { return profiles_.size(); }
  const Profile& operator[](size_t index) const { return profiles_[index]; }
  size_t population(size_t index) const { return populations_[index]; }
  /// Whether `test(profile)` holds for any profile that has agents.
  bool any_in_use(auto test) const {
    return std::ranges::any_of(in_use_, [&](size_t index) { return test(profiles_[index]); });
  }

  /// The profiles whose agents this one's fight.
  const std::bitset<kMaxProfiles>& enemies_of(size_t index) const { return enemies_[index]; }
  /// Each different `body.passes_tags`, in the order of `Profile::view`.
  const std::vector<Tags>& passing_sets() const { return passing_sets_; }
  /// How far its agents could walk in the time that they need to take 1 from an obstacle's health.
  /// Requires a profile that breaks obstacles.
  double metres_per_health(size_t index) const;

  /// Brings all that follows up to date with the changes so far.
  void refresh();
  const std::vector<size_t>& in_use() const { return in_use_; }
  /// Whether the profile has agents, and so has one that it fights.
  bool has_enemies(size_t index) const { return at_war_[index]; }
  bool any_has_enemies() const { return at_war_.any(); }
  const ProfileTable& table() const { return table_; }
  /// Bodies above this stay out of the rows, which would be too tall for everyone else.
  float ordinary_radius() const { return ordinary_radius_; }
  bool is_large(size_t index) const { return profiles_[index].body.radius > ordinary_radius_; }
  float largest_radius() const { return largest_radius_; }
  float widest_sense() const { return widest_sense_; }
  float top_speed() const { return top_speed_; }
  double row_height() const { return 2.0 * ordinary_radius_ + widest_sense_; }

 private:
  void relate(size_t index);
  void choose_ordinary_radius();
  void tabulate(size_t index);

  std::vector<Profile> profiles_;
  std::vector<size_t> populations_;
  std::vector<std::bitset<kMaxProfiles>> enemies_;
  std::vector<Tags> passing_sets_;
  std::bitset<kMaxProfiles> at_war_;
  bool changed_ = false;
  std::vector<size_t> in_use_;
  ProfileTable table_{};
  float ordinary_radius_ = 0;
  float largest_radius_ = 0;
  float widest_sense_ = 0;
  float top_speed_ = 0;
};

}  // namespace hordewire
