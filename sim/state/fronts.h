#pragma once

#include <array>
#include <span>
#include <vector>

#include "sim/crowd/crowd.h"
#include "sim/crowd/rows.h"
#include "sim/state/profiles.h"
#include "sim/state/targets.h"

namespace hordewire {

/// A coarse map of where there is fighting to be done, which is renewed every few steps. For each
/// team that has enemies it holds *posts*: the place of one agent in each square that the team
/// occupies. For each base it holds the places round it that are free.
class Fronts {
 public:
  static constexpr double kSquareM = 4;
  static constexpr uint64_t kPeriodSteps = 8;

  /// Up to four posts, the nearest first.
  struct Nearest {
    struct Post {
      double distance_sq = Rect::kInfinity;
      Spot at;
    };
    void offer(Post post);
    std::span<const Post> found() const { return std::span(posts).first(count); }

    size_t wanted = 1;
    size_t count = 0;
    std::array<Post, 4> posts;
  };

  void survey_teams(const Crowd& crowd, const Profiles& profiles);
  void survey_bases(const Crowd& crowd, const Rows& rows, const Targets& targets,
                    const Level& level);

  Nearest nearest_enemies(const Profile& profile, Vec2 point, size_t wanted) const;
  /// Returns about `most` of the posts of the profile's enemies, or all if there are fewer.
  std::vector<Spot> enemy_posts(const Profile& profile, size_t most) const;
  /// Returns where besiegers should make for. It is empty for a target that is no base.
  std::span<const Spot> rim_of(uint16_t target) const {
    return target < rims_.size() ? std::span(rims_[target]) : std::span<const Spot>();
  }

  /// Whether the number of agents has changed in the last few seconds, as it does in a battle.
  bool have_losses() const { return surveys_since_loss_ < kSurveysAfterALoss; }

  static void serialize(auto& self, auto& archive) {
    archive(self.teams_, self.rims_, self.agents_, self.surveys_since_loss_);
  }

 private:
  static constexpr uint64_t kSurveysAfterALoss = 16;

  struct Team {
    Tag tag;
    Rect bounds;
    /// The order is that of a k-d tree.
    std::vector<Spot> posts;

    bool is_enemy_of(const Profile& profile) const {
      return tag != profile.targeting.team && profile.is_hostile_to(tag);
    }
    static void serialize(auto& self, auto& archive) { archive(self.tag, self.bounds, self.posts); }
  };

  std::vector<Team> teams_;
  std::vector<std::vector<Spot>> rims_;
  uint64_t agents_ = 0;
  uint64_t surveys_since_loss_ = 0;
};

}  // namespace hordewire
