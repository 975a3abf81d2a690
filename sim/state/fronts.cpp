#include "sim/state/fronts.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "base/hash.h"

namespace hordewire {
namespace {

constexpr size_t kPostsInALeaf = 8;
constexpr int kSquareShift =
    std::countr_zero(static_cast<uint32_t>(Fronts::kSquareM * kUnitsPerMeter));
constexpr double kRimOffsetM = 0.6;
constexpr double kRimSpacingM = 1.5;
constexpr double kMostRimPoints = 128;
constexpr double kRimTakenWithinM = 0.9;
/// With less than one part in so many free, a whole horde would run from gap to gap for ever.
constexpr size_t kLeastFreePart = 8;

/// The agent nearest to the middle of each square, in the order in which squares are first met.
class Squares {
 public:
  struct Square {
    uint64_t key = 0;
    int32_t off_centre = INT32_MAX;
    uint32_t agent = 0;
  };

  void add(const Crowd& crowd, uint32_t agent, uint64_t team) {
    const int32_t x = crowd.position.x[agent];
    const int32_t y = crowd.position.y[agent];
    const auto square_of = [](int32_t units) {
      return uint64_t{static_cast<uint16_t>(units >> kSquareShift)};
    };
    const uint64_t key =
        team << 40 | uint64_t{crowd.floor_of(agent)} << 32 | square_of(y) << 16 | square_of(x);
    if (all.empty() || all[last_].key != key) last_ = find(key);
    constexpr int32_t kHalf = 1 << (kSquareShift - 1);
    const int32_t off_centre =
        std::abs((x & (2 * kHalf - 1)) - kHalf) + std::abs((y & (2 * kHalf - 1)) - kHalf);
    if (off_centre < all[last_].off_centre) all[last_] = {key, off_centre, agent};
  }

  std::vector<Square> all;

 private:
  uint32_t& slot_of(uint64_t key) {
    size_t at = scramble(key) & (slots_.size() - 1);
    while (slots_[at] != 0 && all[slots_[at] - 1].key != key) at = (at + 1) & (slots_.size() - 1);
    return slots_[at];
  }
  size_t find(uint64_t key) {
    if (2 * all.size() >= slots_.size()) {
      slots_.assign(std::max<size_t>(4 * slots_.size(), 1024), 0);
      for (uint32_t i = 0; i < all.size(); ++i) slot_of(all[i].key) = i + 1;
    }
    uint32_t& slot = slot_of(key);
    if (slot == 0) {
      all.push_back({key});
      slot = static_cast<uint32_t>(all.size());
    }
    return slot - 1;
  }

  /// An open-addressed table of one more than each square's index.
  std::vector<uint32_t> slots_;
  size_t last_ = 0;
};

/// Each node cuts the longer side of its box, which keeps a long thin front quick to search.
double Vec2::* longer_axis(const Rect& box) {
  return box.size().x > box.size().y ? &Vec2::x : &Vec2::y;
}

std::array<Rect, 2> halves_of(const Rect& box, Vec2 cut) {
  std::array<Rect, 2> halves{box, box};
  const auto axis = longer_axis(box);
  halves[0].max.*axis = halves[1].min.*axis = cut.*axis;
  return halves;
}

void order_as_tree(std::span<Spot> posts, const Rect& box) {
  if (posts.size() <= kPostsInALeaf) return;
  const size_t middle = posts.size() / 2;
  std::ranges::nth_element(posts, posts.begin() + static_cast<ptrdiff_t>(middle), {},
                           longer_axis(box));
  const auto [low, high] = halves_of(box, posts[middle]);
  order_as_tree(posts.first(middle), low);
  order_as_tree(posts.subspan(middle + 1), high);
}

void search_posts(std::span<const Spot> posts, const Rect& box, Vec2 point, Fronts::Nearest& best) {
  if (length_sq(box.clamp(point) - point) >= best.posts[best.wanted - 1].distance_sq) return;
  if (posts.size() <= kPostsInALeaf) {
    for (const Spot& post : posts) {
      if (const double distance_sq = length_sq(post - point);
          distance_sq < best.posts[best.wanted - 1].distance_sq)
        best.offer({distance_sq, post});
    }
    return;
  }
  const size_t middle = posts.size() / 2;
  const std::array parts{posts.first(middle), posts.subspan(middle + 1)};
  const std::array<Rect, 2> halves = halves_of(box, posts[middle]);
  const size_t near = point.*longer_axis(box) < posts[middle].*longer_axis(box) ? 0 : 1;
  search_posts(parts[near], halves[near], point, best);
  best.offer({length_sq(posts[middle] - point), posts[middle]});
  search_posts(parts[1 - near], halves[1 - near], point, best);
}

}  // namespace

void Fronts::Nearest::offer(Post post) {
  if (post.distance_sq >= posts[wanted - 1].distance_sq) return;
  count = std::min(count + 1, wanted);
  size_t at = count - 1;
  for (; at > 0 && posts[at - 1].distance_sq > post.distance_sq; --at) posts[at] = posts[at - 1];
  posts[at] = post;
}

void Fronts::survey_teams(const Crowd& crowd, const Profiles& profiles) {
  teams_.clear();
  surveys_since_loss_ =
      std::exchange(agents_, crowd.size()) == crowd.size() ? surveys_since_loss_ + 1 : 0;
  if (!profiles.any_has_enemies()) return;
  std::bitset<kMaxProfiles> hunted;
  for (const size_t index : profiles.in_use()) hunted |= profiles.enemies_of(index);
  std::array<uint8_t, kMaxProfiles> team_of{};
  for (const size_t index : profiles.in_use()) {
    const Tag tag = profiles[index].targeting.team;
    team_of[index] =
        static_cast<uint8_t>(std::ranges::find(teams_, tag, &Team::tag) - teams_.begin());
    if (team_of[index] == teams_.size()) teams_.push_back({tag});
  }
  Squares squares;
  for (uint32_t i = 0; i < crowd.size(); ++i) {
    if (hunted[crowd.profile_of(i)]) squares.add(crowd, i, team_of[crowd.profile_of(i)]);
  }
  for (const Squares::Square& square : squares.all) {
    Team& team = teams_[square.key >> 40];
    team.bounds.add(team.posts.emplace_back(crowd.spot_of(square.agent)));
  }
  std::erase_if(teams_, [](const Team& team) { return team.posts.empty(); });
  for (Team& team : teams_) order_as_tree(team.posts, team.bounds);
}

void Fronts::survey_bases(const Crowd& crowd, const Rows& rows, const Targets& targets,
                          const Level& level) {
  rims_.assign(targets.has_bases() ? targets.span() : 0, {});
  for (const uint16_t index : targets.active()) {
    const std::optional<uint32_t> outline = targets[index].outline;
    if (!outline) continue;
    const Obstacle& base = level.obstacle(*outline);
    const Shape& shape = base.shape;
    const Vec2 size = shape.bounds().size();
    const double around = std::max(shape.outline_m(), 2 * (size.x + size.y));
    std::vector<Spot> rim;
    for (const Vec2 point :
         shape.rim(kRimOffsetM, std::max(kRimSpacingM, around / kMostRimPoints))) {
      level.for_each_ground(point, [&](const Footing& ground) {
        if (base.heights.holds_floor(ground.z) &&
            level.on_floor(ground.floor).fits(point, kRimOffsetM / 2))
          rim.push_back(ground);
      });
    }
    std::vector<Spot> free = rim;
    std::erase_if(free, [&](Spot point) {
      bool taken = false;
      rows.for_each_run(Rect::around(point, kRimTakenWithinM), [&](size_t first, size_t last) {
        for (size_t i = first; i < last && !taken; ++i)
          taken = length(get(crowd.position, i) - point) < kRimTakenWithinM &&
                  crowd.is_level_with(i, point.z);
      });
      return taken;
    });
    rims_[index] = std::move(free.size() * kLeastFreePart >= rim.size() ? free : rim);
  }
}

Fronts::Nearest Fronts::nearest_enemies(const Profile& profile, Vec2 point, size_t wanted) const {
  Nearest best{.wanted = wanted};
  HORDEWIRE_ASSERT(wanted > 0 && wanted <= best.posts.size());
  for (const Team& team : teams_) {
    if (team.is_enemy_of(profile)) search_posts(team.posts, team.bounds, point, best);
  }
  return best;
}

std::vector<Spot> Fronts::enemy_posts(const Profile& profile, size_t most) const {
  std::vector<Spot> posts;
  for (const Team& team : teams_) {
    if (!team.is_enemy_of(profile)) continue;
    for (size_t i = 0; i < team.posts.size(); i += 1 + team.posts.size() / most)
      posts.push_back(team.posts[i]);
  }
  return posts;
}

}  // namespace hordewire
