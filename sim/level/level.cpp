#include "sim/level/level.h"

#include <numeric>

#include "base/assert.h"

namespace hordewire {
namespace {

constexpr double kHopShare = 0.75;  // This share of a radius carries no centre past a wall.
constexpr double kMinHopM = 0.03;
constexpr int kPushOuts = 2;  // The second settles a corner.
constexpr double kMinCornerSine = 0.2;
constexpr double kSettledM = 0.01;
constexpr double kGrazeM = 1e-4;
/// Positions are rounded after a slide, which must not put a centre on a wall.
constexpr double kSkinM = 0.001;
/// This is more than `clearance_at` can fall short of a wall that it has seen.
constexpr double kClearanceErrorM = 0.05;
/// A paused room may be edited for ever, so past this many the changes are merged.
constexpr size_t kMaxChangesKept = 4096;

void note_change(std::vector<Rect>& changes, const Rect& box) {
  changes.size() < kMaxChangesKept ? changes.push_back(box) : changes.back().add(box);
}

const Shape& outline_of(const Obstacle& obstacle, BoundsType type) {
  return type == BoundsType::kVisual && obstacle.visual ? *obstacle.visual : obstacle.shape;
}

}  // namespace

uint32_t Level::add(Obstacle obstacle) {
  if (free_handles_.empty()) {
    free_handles_.push_back(static_cast<uint32_t>(entries_.size()));
    entries_.emplace_back();
  }
  const uint32_t handle = free_handles_.back();
  free_handles_.pop_back();
  for (const View& view : views_) view.level->add(view.seen(obstacle));
  for (const auto& copy : floor_levels_) copy->add(obstacle);
  insert(handle, std::move(obstacle));
  share_bounds();
  return handle;
}

void Level::insert(uint32_t handle, Obstacle obstacle) {
  entries_[handle].order = ++added_;
  breakable_count_ += obstacle.is_breakable() ? 1 : 0;
  const Obstacle& added = entries_[handle].obstacle = std::move(obstacle);
  for (const Wall& wall : walls_of(handle, added.shape.edges()))
    entries_[handle].walls.push_back(index_for(added).insert(wall));
  for (const BoundsType type : indexed_) insert_bounds(handle, type);
  interiors_.insert(handle, added.shape.bounds());
  if (added.zone) count_zone(handle, added, true);
  if (added.shapes_routes()) {
    ++blocking_count_;
    bounds_.add(added.shape.bounds());
    note_change(changes_, added.shape.bounds());
  }
}

void Level::remove(uint32_t handle) {
  HORDEWIRE_REQUIRE(handle < entries_.size());
  const Entry entry = std::exchange(entries_[handle], {});
  free_handles_.push_back(handle);
  index_for(entry.obstacle).erase(entry.walls);
  for (size_t type = 0; type < kBoundsTypes; ++type) indexes_[type].erase(entry.bounds[type]);
  interiors_.erase(handle, entry.obstacle.shape.bounds());
  for_each_copy([&](Level& copy) { copy.remove(handle); });
  breakable_count_ -= entry.obstacle.is_breakable() ? 1 : 0;
  if (entry.obstacle.zone) count_zone(handle, entry.obstacle, false);
  if (entry.obstacle.shapes_routes()) {
    note_change(changes_, entry.obstacle.shape.bounds());
    if (--blocking_count_ == 0) bounds_ = {};
  }
  share_bounds();
}

void Level::add_link(uint32_t number, OffMeshLink link) {
  const std::vector<std::array<Footing, 2>> ends = lane_ends(link);
  links_->add(number, std::move(link), ends);
  count_link(number, true);
}

void Level::remove_link(uint32_t number) {
  count_link(number, false);
  links_->remove(number);
}

void Level::count_link(uint32_t number, bool is_added) {
  std::array<Rect, 2> ends;
  links_->for_each_lane_of(number, [&](const LinkLane& lane) {
    ends[lane.id % 2].add(lane.from);
    ends[1 - lane.id % 2].add(lane.to);
  });
  for (const Rect& end : ends) {
    bounds_.add(end);
    note_change(changes_, end);
  }
  count_blocker(is_added);
  share_bounds();
}

// A link shapes routes as a wall does.
void Level::count_blocker(bool is_added) {
  link_count_ += is_added ? 1 : -1;
  blocking_count_ += is_added ? 1 : -1;
  if (blocking_count_ == 0) bounds_ = {};
  for_each_copy([&](Level& copy) { copy.count_blocker(is_added); });
}

void Level::set_health(uint32_t handle, float health) {
  HORDEWIRE_REQUIRE(obstacle(handle).health > 0 && health > 0);
  entries_[handle].obstacle.health = health;
  for_each_copy([&](Level& copy) { copy.set_health(handle, health); });
}

std::vector<uint32_t> Level::handles_in_order() const {
  std::vector<uint32_t> handles(entries_.size());
  std::iota(handles.begin(), handles.end(), 0);
  std::erase_if(handles, [&](uint32_t handle) { return order_of(handle) == 0; });
  std::ranges::sort(handles, {}, [&](uint32_t handle) { return order_of(handle); });
  return handles;
}

void Level::insert_bounds(uint32_t handle, BoundsType type) {
  Entry& entry = entries_[handle];
  const Obstacle& of = entry.obstacle;
  const Rect box = of.shape.bounds();
  const Shape aabb =
      type == BoundsType::kAabb ? Shape::box((box.min + box.max) * 0.5, box.size(), 0) : Shape();
  for (const Wall& wall :
       walls_of(handle, (type == BoundsType::kAabb ? aabb : outline_of(of, type)).edges()))
    entry.bounds[size_t(type)].push_back(indexes_[size_t(type)].insert(wall));
}

void Level::index_bounds(BoundsType type) {
  if (std::ranges::count(indexed_, type) > 0) return;
  indexed_.push_back(type);
  for (const uint32_t handle : handles_in_order()) insert_bounds(handle, type);
  if (whole_ != this) insert_floor_edges(indexes_[size_t(type)], false);
  for_each_copy([&](Level& copy) { copy.index_bounds(type); });
}

std::optional<Level::NearBounds> Level::nearest_bounds(Vec2 point, double range, BoundsType type,
                                                       const Tags& tags) const {
  const WallIndex& index = indexes_[size_t(type)];
  const double clearance = index.clearance_at(point);
  if (clearance >= range) return {};
  const auto search = [&](double within, auto counts) {
    const Wall* nearest = nullptr;
    double least = within;
    index.for_each_near(point, least, [&](const Wall& wall) {
      if (tags.empty() ? !wall.blocks_movement : !tags.share_any(obstacle(wall.obstacle).tags))
        return;
      if (!wall.within(point, least) || !counts(wall)) return;
      nearest = &wall;
      least = wall.distance(point);
    });
    return nearest;
  };
  const auto is_outside = [&](const Wall& wall) {
    if (type == BoundsType::kShape && wall.blocks_movement) return true;
    const Obstacle& of = obstacle(wall.obstacle);
    return !(type == BoundsType::kAabb ? of.shape.bounds().contains(point)
                                       : outline_of(of, type).contains(point));
  };
  // Usually the nearest wall of all counts, and then no other needs an exact test.
  const double close = std::min(std::max(clearance, 0.0) + kClearanceErrorM, range);
  const Wall* wall = search(close, [](const Wall&) { return true; });
  if (!wall || !is_outside(*wall)) wall = search(range, is_outside);
  if (!wall) return {};
  return NearBounds{wall->obstacle, unit(wall->nearest(point) - point) * wall->distance(point)};
}

std::optional<Level::SurfacePoint> Level::exposed_breakable(Vec2 point, double range) const {
  return nearest_breakable(point, range, [&](const SurfacePoint& found) {
    return passable(point, short_of(found.point, point), kRayRadiusM);
  });
}

std::optional<uint32_t> Level::breakable_at(Vec2 point) const {
  const auto found =
      nearest_breakable(point, kRayRadiusM, [](const SurfacePoint&) { return true; });
  return found ? std::optional(found->obstacle) : std::nullopt;
}

bool Level::solid_at(Vec2 point) const {
  HORDEWIRE_ASSERT(is_one_floor());
  if (floors_ && !floors_->on(floor_, point)) return true;
  return interiors_.any_at(point, [&](uint32_t found) {
    return obstacle(found).blocks_movement && covers(obstacle(found), point);
  });
}

double Level::clearance(Vec2 point, double most) const {
  double least = most;
  walls().for_each_near(point, least, [&](const Wall& wall) {
    if (wall.blocks_movement) least = std::min(least, wall.distance(point));
  });
  return least;
}

bool Level::has_wall_within(Vec2 point, double range) const {
  return walls().any_near(point, range, [&](const Wall& wall) {
    return wall.blocks_movement && wall.distance(point) < range;
  });
}

bool Level::fits(Vec2 point, double radius) const {
  if (!ground_.contains(point)) return false;
  return !blocks_anything() || (!has_wall_within(point, radius) && !solid_at(point));
}

bool Level::is_doorway(Vec2 point, double width) const {
  constexpr double kAcrossCosine = 0.5;
  std::optional<Vec2> post;
  double least = width / 2;
  walls().for_each_near(point, least, [&](const Wall& wall) {
    if (!wall.blocks_movement || !wall.within(point, least)) return;
    least = wall.distance(point);
    post = point + unit(wall.nearest(point) - point) * least;
  });
  if (!post) return false;
  bool found = false;
  walls().for_each_near(*post, width, [&](const Wall& wall) {
    found |= wall.blocks_movement && wall.within(*post, width) && wall.distance(*post) > least &&
             dot(unit(wall.nearest(*post) - *post), unit(point - *post)) > kAcrossCosine;
  });
  return found;
}

bool Level::passable(Vec2 from, Vec2 to, double radius) const {
  HORDEWIRE_ASSERT(is_one_floor());
  return !blocks_anything() ||
         !walls().any_blocks(Capsule::between(from, to, radius), radius,
                             [](const Wall& wall) { return wall.blocks_movement; });
}

bool Level::walkable(Vec2 from, Vec2 to, double radius) const {
  constexpr double kBrushShare = 0.9;
  HORDEWIRE_ASSERT(is_one_floor());
  const Capsule core = Capsule::between(from, to, kBrushShare * radius);
  struct Brush {
    const Wall* wall;
    // A `Vec2` would be cleared for each of these in every cast.
    double x, y;
    bool on_the_left;
  };
  std::array<Brush, 8> brushes;
  size_t count = 0;
  const auto stops = [&](const Wall& wall) {
    if (!wall.blocks_movement) return false;
    if (wall.touches(core)) return true;
    const Vec2 abreast =
        std::ranges::min({from, to, core.nearest(wall.a), core.nearest(wall.b)}, {},
                         [&](Vec2 at) { return length_sq(wall.nearest(at) - at); });
    const Vec2 away = abreast - wall.nearest(abreast);
    const bool leaving = abreast == from && dot(away, to - from) > 0;
    if (leaving || !wall.within(abreast, radius - kGrazeM)) return false;
    const Vec2 point = wall.nearest(abreast) + unit(away) * wall.radius;
    const Brush brush{&wall, point.x, point.y, cross(to - from, away) < 0};
    const auto pinches = [&](const Brush& other) {
      return other.on_the_left != brush.on_the_left &&
             std::min(other.wall->distance(point), wall.distance({other.x, other.y})) <
                 2 * (radius - kGrazeM);
    };
    if (std::any_of(brushes.begin(), brushes.begin() + std::min(count, brushes.size()), pinches))
      return true;
    brushes[count++ % brushes.size()] = brush;
    return false;
  };
  return !blocks_anything() ||
         !walls().any_blocks(Capsule::between(from, to, radius), core.radius, stops);
}

Vec2 Level::hop(Vec2 from, Vec2 to, double radius) const {
  Vec2 last_normal;
  // Deepest first: taken in any other order, a seam between two boxes jerks a sliding body.
  for (int pass = 0;; ++pass) {
    const Wall* deepest = nullptr;
    double least = radius - kGrazeM;
    walls().for_each_near(to, radius, [&](const Wall& wall) {
      if (!wall.blocks_movement || !wall.within(to, least)) return;
      least = wall.distance(to);
      deepest = &wall;
    });
    // With a clear disc round its end, a short way can have crossed nothing.
    if (!deepest &&
        (pass == 0 || length_sq(to - from) < (least - kSkinM) * std::abs(least - kSkinM)))
      return to;
    if (!deepest) break;
    if (pass == kPushOuts) {  // Wedged, so it may only work its way out.
      if (least < clearance(from, radius)) return from;
      break;
    }
    // In a corner it slides back along the first wall. Pushed straight off each in turn, it
    // would be thrown from side to side.
    const Vec2 normal = unit(to - deepest->nearest(to));
    const double sine = cross(last_normal, normal);
    const bool corner = std::abs(sine) > kMinCornerSine;
    to = to + (corner ? left_of(last_normal) * (1 / sine) : normal) * (radius - least);
    last_normal = normal;
    // Between two round posts that lands a hair to one side, and next time to the other.
    if (corner && length(to - from) < kSettledM && clearance(from, radius) > radius - kSettledM)
      return from;
  }
  bool crosses = false;
  walls().for_each_near(to, length(to - from) + kSkinM, [&](const Wall& wall) {
    crosses |= wall.blocks_movement && (wall.cuts(from, to) || wall.within(to, kSkinM));
  });
  return crosses ? from : to;
}

std::optional<Vec2> Level::slide_along(const Wall& wall, Vec2 from, Vec2 to, double radius,
                                       double slack) {
  const double longest = kHopShare * std::max(radius, kMinHopM / kHopShare);
  radius = longest / kHopShare;
  const double least = radius - kGrazeM;
  if (!wall.blocks_movement || length_sq(to - from) > longest * longest) return {};
  const Vec2 away = to - wall.nearest(to);
  if (length_sq(away) >= (wall.radius + least) * (wall.radius + least)) return to;
  const double depth = radius - (length(away) - wall.radius);
  const Vec2 reached = to + unit(away) * depth;
  if (depth > slack || length_sq(reached - from) >= (least - kSkinM) * (least - kSkinM)) return {};
  return reached;
}

Vec2 Level::slide(Vec2 from, Vec2 to, double radius) const {
  HORDEWIRE_ASSERT(is_one_floor());
  const Vec2 shift = to - from;
  const double longest = kHopShare * std::max(radius, kMinHopM / kHopShare);
  if (length_sq(shift) <= longest * longest) return hop(from, to, longest / kHopShare);
  if (passable(from, to, longest / kHopShare)) return to;
  const int hops = 1 + static_cast<int>(length(shift) / longest);
  for (int i = 0; i < hops; ++i) {
    const Vec2 reached = hop(from, from + shift * (1.0 / hops), longest / kHopShare);
    if (reached == from) break;
    from = reached;
  }
  return from;
}

}  // namespace hordewire
