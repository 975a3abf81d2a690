// The part of `Level` that gets a body out of where it cannot be.

#include "base/portable_math.h"
#include "sim/level/level.h"

namespace hordewire {
namespace {

/// With less clearance than this share of its radius on both sides, a body cannot walk.
constexpr double kWedgedShare = 0.98;
constexpr double kLongestSlitM = 64;

/// Directions all round. The axes come first, since most walls run along them.
const std::vector<Vec2>& compass() {
  static const std::vector<Vec2> directions = [] {
    std::vector<Vec2> all;
    for (int offset = 0; offset < 8; ++offset) {
      for (int axis = 0; axis < 4; ++axis) all.push_back(direction_at(axis / 4.0 + offset / 32.0));
    }
    return all;
  }();
  return directions;
}

}  // namespace

bool Level::is_wedged(Vec2 point, double radius) const {
  const auto is_tight = [&](Vec2 at) { return clearance(at, radius) < kWedgedShare * radius; };
  return blocks_anything() && is_tight(point) && is_tight(slide(point, point, radius));
}

std::optional<Vec2> Level::out_of_slit(Vec2 point, double radius) const {
  std::vector<Vec2> ways;
  walls().for_each_near(point, radius, [&](const Wall& wall) {
    const Vec2 along = left_of(unit(point - wall.nearest(point)));
    if (wall.blocks_movement) ways.insert(ways.end(), {along, along * -1});
  });
  for (double distance = 0.1; distance < kLongestSlitM && !ways.empty();
       distance += std::max(0.1, distance / 16)) {
    std::erase_if(ways,
                  [&](Vec2 way) { return !passable(point, point + way * distance, kRayRadiusM); });
    for (const Vec2 way : ways) {
      if (!is_trapped(point + way * distance, radius))
        return slide(point + way * distance, point + way * distance, radius);
    }
  }
  return {};
}

std::optional<Vec2> Level::nearest_free(Vec2 point, double radius) const {
  point = ground_.clamp(point);
  if (fits(point, kRayRadiusM) && is_wedged(point, radius))
    return out_of_slit(point, radius).value_or(point);
  if (fits(point, radius / 2)) return point;
  const std::optional<Vec2> nearest = out_of_solid(point, radius, true);
  if (!nearest || !is_wedged(*nearest, radius)) return nearest;
  return out_of_solid(point, radius, false).value_or(*nearest);
}

std::optional<Vec2> Level::out_from_under(Vec2 point, double radius, const Rect& change) const {
  std::optional<uint32_t> crusher;
  walls().for_each_near(point, radius, [&](const Wall& wall) {
    const Rect& box = obstacle(wall.obstacle).shape.bounds();
    if (!wall.blocks_movement || !wall.within(point, radius)) return;
    if (!change.contains(box.min) || !change.contains(box.max)) return;
    if (!crusher || order_of(wall.obstacle) > order_of(*crusher)) crusher = wall.obstacle;
  });
  const auto place = crusher ? out_of_solid(point, radius, false, crusher) : std::nullopt;
  return place && is_way_out(point, *place, crusher) ? place : std::nullopt;
}

// A wall that the point lies on is in the way only if the way goes through it.
bool Level::is_way_out(Vec2 point, Vec2 place, std::optional<uint32_t> crusher) const {
  const Capsule onward{point + clamp_length(place - point, 10 * kRayRadiusM), place, kRayRadiusM};
  return !walls().any_touches({point, place, kRayRadiusM}, [&](const Wall& wall) {
    return wall.blocks_movement && wall.obstacle != crusher &&
           (wall.cuts(point, place) || wall.touches(onward)) &&
           !obstacle(wall.obstacle).shape.contains(point);
  });
}

// Nothing nearer is free. Only simple shapes are asked: the outline of a whole map is seldom deep.
Vec2 Level::shortest_way_out(Vec2 point) const {
  constexpr size_t kMostEdges = 256;
  Vec2 longest;
  interiors_.any_at(point, [&](uint32_t found) {
    const Shape& shape = obstacle(found).shape;
    if (!obstacle(found).blocks_movement || shape.edges().size() > kMostEdges ||
        !covers(obstacle(found), point))
      return false;
    const Capsule& edge = *std::ranges::min_element(
        shape.edges(), {}, [&](const Capsule& e) { return e.distance(point); });
    const Vec2 to_core = edge.nearest(point) - point;
    const Vec2 way = (to_core == Vec2{} ? Vec2{1, 0} : unit(to_core)) * edge.distance(point);
    if (length_sq(way) > length_sq(longest)) longest = way;
    return false;
  });
  return longest;
}

std::optional<Vec2> Level::out_of_solid(Vec2 point, double radius, bool may_wedge,
                                        std::optional<uint32_t> crusher) const {
  const auto will_do = [&](Vec2 place) {
    return fits(place, radius / 2) && (may_wedge || !is_wedged(place, radius));
  };
  const auto is_reachable = [&](Vec2 place) { return is_way_out(point, place, crusher); };
  std::optional<Vec2> past_a_wall;
  double give_up_at = may_wedge ? length(ground_.size()) : kLongestSlitM;
  const Vec2 way_out = shortest_way_out(point);
  const Vec2 straight_out = point + way_out + unit(way_out) * radius;
  if (will_do(straight_out) && is_reachable(straight_out)) return straight_out;
  double distance = length(way_out);
  while ((distance += std::max(0.1, distance / 16)) < give_up_at) {
    for (const Vec2 direction : compass()) {
      const Vec2 place = point + direction * distance;
      if (!will_do(place)) continue;
      if (is_reachable(place)) return place;
      if (past_a_wall) continue;
      past_a_wall = place;
      give_up_at = 3 * distance + 8;
    }
  }
  return past_a_wall;
}

}  // namespace hordewire
