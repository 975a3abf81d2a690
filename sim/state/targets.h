#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/hash.h"
#include "sim/level/level.h"
#include "sim/level/path.h"

namespace hordewire {

struct Target {
  static constexpr std::string_view kDefaultTeam = "players";
  static constexpr double kAmpleClearanceM = 6;
  /// A target may save up this many seconds of movement, so that moves which the network has
  /// bunched up are not taken for speeding.
  static constexpr double kMostMoveCredit = 0.5;

  std::string id;
  /// Names it in the stream. Unlike its index, it is never used again.
  uint32_t number = 0;
  Vec2 position;
  Vec2 velocity;
  /// The ground under the target, or the nearest free ground while that is inside a solid. Its
  /// height is all that says which floor the target is on.
  Spot anchor;
  /// How far it is above that, as when a player jumps.
  double lift = 0;
  /// The anchor's floor, as of the last survey.
  size_t floor = 0;
  /// The distance from the anchor to the nearest wall, up to `kAmpleClearanceM`.
  double clearance = 0;
  /// The last survey found it outside all solids, and it need not be looked for in them again
  /// while it keeps within that clearance. No checkpoint holds this.
  bool was_in_the_open = false;
  /// The distance to the nearest other active target: between positions or anchors, whichever is
  /// less.
  double apart = 0;
  double radius = 0;
  double facing_turns = 0;
  uint32_t user_data = 0;
  /// How often it has been teleported.
  uint32_t jumps = 0;
  bool active = false;
  /// `set_team` keeps these two alike.
  std::string team_name{kDefaultTeam};
  Tag team{kDefaultTeam};
  /// The id of the obstacle that makes it a base, and its handle while there is such an obstacle.
  std::string obstacle;
  std::optional<uint32_t> outline;
  bool blocked_by_agents = false;
  double mass = 1;
  /// It sees no further than this, unless that is 0.
  double sight_distance = 0;

  Path path;
  size_t next_point = 0;
  double wait_left = 0;

  /// Whether `velocity` is what the client said, and so is not estimated.
  bool velocity_given = false;
  bool position_reported = false;
  Vec2 last_reported;
  double since_report = 0;
  double report_interval = 0;
  /// Seconds of movement that it may still make under a speed limit.
  double move_credit = kMostMoveCredit;

  /// It is removed after so many seconds of ticks with no command for it. 0 is never.
  double idle_timeout = 0;
  /// Ticks since the last command for it, which are counted only while it has a timeout.
  uint64_t idle_ticks = 0;

  Spot spot() const { return {position, anchor.z}; }
  Spot feet() const { return {position, anchor.z + lift}; }
  /// Returns true only if no wall is within `margin` of the line from the anchor to `point`.
  bool has_clearance_for(Vec2 point, double margin) const {
    return margin < clearance &&
           length_sq(point - anchor) < (clearance - margin) * (clearance - margin);
  }
  void set_team(std::string_view name) {
    team_name = name;
    team = Tag(name);
  }
  /// Takes a position from a client, which ends a scripted walk.
  void report(Vec2 to, bool teleport);
  /// Takes a velocity from a client, in place of the estimate.
  void give_velocity(Vec2 given) {
    velocity = given;
    velocity_given = true;
  }
};

/// A room's targets, each at a small index that agents carry. Index 0 is nobody.
class Targets {
 public:
  static constexpr uint16_t kNone = 0;

  Targets() = default;
  /// `all` is indexed from nobody on. A vacant target has the number 0.
  Targets(std::vector<Target> all, uint32_t next_number);

  uint16_t find(std::string_view id) const;
  bool exists(size_t index) const { return index < targets_.size() && targets_[index].number != 0; }
  uint16_t add(const std::string& id);
  void remove(uint16_t index);
  void set_outline(uint16_t index, std::optional<uint32_t> obstacle);
  /// Takes the obstacle from every base that has it, and returns whether there was any. A base that
  /// has fallen becomes inactive.
  bool forget_outline(uint32_t obstacle, bool has_fallen);
  /// The targets that name an obstacle, whether or not that is there.
  std::vector<uint16_t> naming(std::string_view obstacle) const;
  Target& operator[](size_t index) { return targets_[index]; }
  const Target& operator[](size_t index) const { return targets_[index]; }
  /// Returns one more than the highest index.
  size_t span() const { return targets_.size(); }
  const std::map<std::string, uint16_t, std::less<>>& by_id() const { return by_id_; }

  /// Walks paths and estimates velocities.
  void advance(double dt, const Level& level, bool level_changed);
  /// Brings anchors and all that follows up to date. `advance` ends with it. It is quicker when
  /// told that the level is as it was at the last survey.
  void survey(const Level& level, bool level_changed = true);
  /// Returns the indices of the active targets, in ascending order.
  const std::vector<uint16_t>& active() const { return active_; }
  /// Whether every active target is of one of `teams`.
  bool are_all_of(const Tags& teams) const {
    return std::ranges::all_of(teams_, [&](Tag team) { return teams.contains(team); });
  }
  bool any_is_of(const Tags& teams) const {
    return std::ranges::any_of(teams_, [&](Tag team) { return teams.contains(team); });
  }
  bool any_is_not_of(Tag team) const {
    return std::ranges::any_of(teams_, [&](Tag other) { return other != team; });
  }
  bool has_bases() const { return has_bases_; }
  /// Whether the last survey found that targets had come, gone or changed sides.
  bool set_changed() const { return set_changed_; }
  /// Whether it has hardly moved for a second.
  bool is_still(uint16_t index) const {
    return index < rests_.size() && rests_[index].seconds >= kStillSeconds;
  }
  /// A body that stands by this target stays put unless it is pushed faster than this. The last
  /// millimetre of each overlap would otherwise creep through a crowd for ever, and keep it awake.
  /// Friction sets in only after a minute, so that deeper overlaps have time to open.
  float slip_speed(uint16_t index) const {
    constexpr float kSlipSpeed = 0.005F;
    return index < rests_.size() && rests_[index].seconds >= kSetSeconds ? kSlipSpeed : 0;
  }
  /// The active targets that stand so near to this one that a crowd takes them for one, itself
  /// among them. Empty for one that is alone.
  std::span<const uint16_t> party_of(uint16_t index) const {
    const Party party = index < parties_.size() ? parties_[index] : Party{};
    return std::span(party_members_).subspan(party.first, party.count);
  }
  /// The active target nearest to `point` in a straight line, or nobody.
  uint16_t nearest(Vec2 point) const {
    return nearest_if(point, Rect::kInfinity, [](uint16_t) { return true; });
  }
  /// Returns the nearest of the targets within `range` that `accept(index)`.
  uint16_t nearest_if(Vec2 point, double range, auto accept) const {
    Nearest best{range * range, kNone};
    search_tree<true>(0, tree_.size(), true, point, best, accept);
    return best.second;
  }

  uint32_t next_number() const { return next_number_; }
  void hash(Hasher& hasher) const;
  /// Whether all that `serialize` has read names targets that there are.
  bool are_indices_in_range() const {
    const auto is_in_range = [&](uint16_t index) { return index < targets_.size(); };
    return std::ranges::all_of(active_, is_in_range) &&
           std::ranges::all_of(tree_, is_in_range, &Node::index);
  }
  static void serialize(auto& self, auto& archive) {
    archive(self.active_, self.tree_, self.active_numbers_, self.set_changed_, self.rests_);
  }

 private:
  static constexpr size_t kLeafSize = 8;
  static constexpr float kStillSeconds = 1;
  static constexpr float kSetSeconds = 60;
  /// How long a target has been still, and its count of jumps at the last step.
  struct Rest {
    float seconds = 0;
    uint32_t jumps = 0;
  };
  /// A run of `party_members_`.
  struct Party {
    uint16_t first = 0;
    uint16_t count = 0;
  };
  struct Node {
    Vec2 at;
    uint16_t index = kNone;
  };
  /// A squared distance and an index, which breaks ties whatever the tree's shape.
  using Nearest = std::pair<double, uint16_t>;

  void build_tree(size_t begin, size_t end, bool by_x);
  void measure_apart();
  void find_parties(const Level& level);
  uint16_t nearest_other(uint16_t index, Vec2 point) const;
  /// Breaking ties takes a look at every one of those that share a point.
  template <bool kBreaksTies>
  void search_tree(size_t begin, size_t end, bool by_x, Vec2 point, Nearest& best,
                   auto accept) const {
    const auto offer = [&](const Node& node) {
      const Nearest found{length_sq(node.at - point), node.index};
      if (found < best && accept(node.index)) best = found;
    };
    if (end - begin <= kLeafSize) {
      for (size_t i = begin; i < end; ++i) offer(tree_[i]);
      return;
    }
    const size_t middle = (begin + end) / 2;
    const double side = by_x ? point.x - tree_[middle].at.x : point.y - tree_[middle].at.y;
    search_tree<kBreaksTies>(side < 0 ? begin : middle + 1, side < 0 ? middle : end, !by_x, point,
                             best, accept);
    if (side * side > best.first || (!kBreaksTies && best.first == 0)) return;
    offer(tree_[middle]);
    search_tree<kBreaksTies>(side < 0 ? middle + 1 : begin, side < 0 ? end : middle, !by_x, point,
                             best, accept);
  }

  std::vector<Target> targets_ = std::vector<Target>(1);
  std::map<std::string, uint16_t, std::less<>> by_id_;
  uint32_t next_number_ = 1;
  std::vector<uint16_t> active_;
  std::vector<Node> tree_;  // A k-d tree of the active ones.
  std::vector<uint64_t> active_numbers_;
  bool set_changed_ = false;
  std::vector<Tag> teams_;
  bool has_bases_ = false;
  /// Until a target has been a base, no change of an obstacle need look at them.
  bool had_a_base_ = false;
  std::vector<Rest> rests_;
  std::vector<Party> parties_;
  std::vector<uint16_t> party_members_;
};

}  // namespace hordewire
