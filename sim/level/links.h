#pragma once

#include <bitset>
#include <map>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "base/limits.h"
#include "sim/level/heights.h"
#include "sim/level/page_map.h"

namespace hordewire {

/// A way between two points that is not walked.
struct OffMeshLink {
  /// The numbers are those of `v1::LinkKind`.
  enum class Kind : uint8_t { kJump, kDrop, kClimb, kTeleport };

  /// So many agents cross abreast.
  static size_t lanes_in(double width) { return std::max<size_t>(static_cast<size_t>(width), 1); }

  std::string id;
  Location from;
  Location to;
  /// Left out, it is what suits the kind and the length.
  std::optional<float> seconds;
  bool both_ways = false;
  double width = 1;
  Kind kind = Kind::kJump;
  std::bitset<kMaxProfiles> profiles;
};

/// One way across a link, for one agent at a time.
struct LinkLane {
  /// It is never 0, and is the same after a checkpoint.
  uint32_t id = 0;
  Footing from;
  Footing to;
  float seconds = 0;
  const OffMeshLink* link = nullptr;
};

/// A room's links, each under a number from 1 that its user has chosen.
class Links {
 public:
  /// `ends` has the two ends of each lane, of which there must be one.
  void add(uint32_t number, OffMeshLink link, std::span<const std::array<Footing, 2>> ends);
  void remove(uint32_t number);

  /// Returns the lowest number that no link has.
  uint32_t free_number() const {
    return gaps_.empty() ? static_cast<uint32_t>(links_.size()) + 1 : *gaps_.begin();
  }
  bool empty() const { return lanes_.empty(); }
  const std::map<uint32_t, LinkLane>& lanes() const { return lanes_; }
  /// Returns null for a lane that has gone.
  const LinkLane* find(uint32_t lane) const {
    const auto found = lanes_.find(lane);
    return found == lanes_.end() ? nullptr : &found->second;
  }
  /// Calls `visit(lane)` for the lanes of one link.
  void for_each_lane_of(uint32_t number, auto visit) const {
    for (auto at = lanes_.lower_bound(number << kLaneBits);
         at != lanes_.end() && at->first >> kLaneBits == number; ++at)
      visit(at->second);
  }
  /// Calls `visit(lane)` for each that ends within `area` as seen from above, in a fixed order.
  void for_each_landing_in(const Rect& area, auto visit) const {
    search(landings_, &LinkLane::to, area, visit);
  }
  /// The same for each that begins there.
  void for_each_mouth_in(const Rect& area, auto visit) const {
    search(mouths_, &LinkLane::from, area, visit);
  }

  /// Profiles that may use the same links are one kind of user, named by the first of them.
  /// Returns nothing for one that may use none.
  std::optional<uint8_t> user_of(size_t profile) const;
  /// Whether any link may be quicker than a clear straight walk at `speed`.
  bool has_shortcuts(double speed) const {
    return !shortcut_speeds_.empty() && *shortcut_speeds_.rbegin() > speed;
  }

 private:
  static constexpr int kLaneBits = 7;
  static constexpr int kBinBits = 3;
  using Index = std::set<std::pair<Cell, uint32_t>>;

  static Cell bin_at(Vec2 point) { return cell_at(point).coarser(kBinBits); }
  void search(const Index& index, Footing LinkLane::* end, const Rect& area, auto& visit) const {
    const Cell first = bin_at(area.min);
    const Cell last = bin_at(area.max);
    for (int32_t x = first.x; x <= last.x; ++x) {
      for (auto at = index.lower_bound({{x, first.y}, 0});
           at != index.end() && at->first <= Cell{x, last.y}; ++at) {
        if (const LinkLane& lane = lanes_.at(at->second); area.contains(lane.*end)) visit(lane);
      }
    }
  }
  void count_users(const OffMeshLink& link, bool is_added);

  std::map<uint32_t, OffMeshLink> links_;
  /// These are the free numbers up to the highest that has been used.
  std::set<uint32_t> gaps_;
  std::map<uint32_t, LinkLane> lanes_;
  Index mouths_;
  Index landings_;
  std::multiset<double> shortcut_speeds_;
  /// For each profile, the sum of a hash of each link's set of profiles, if it is in that.
  std::array<uint64_t, kMaxProfiles> user_digests_{};
};

/// Returns a number that tells sets of profiles apart.
uint64_t digest_of(const std::bitset<kMaxProfiles>& profiles);

}  // namespace hordewire
