// The part of `Level` that keeps a copy for each floor, and says which floor a point is on.

#include "sim/level/level.h"

namespace hordewire {
namespace {

/// Ground that is within this of a height is the floor that the height was taken from.
constexpr double kSameFloorM = kLeastHeadroomM / 2;

}  // namespace

void Level::set_floors(std::shared_ptr<const Floors> floors) {
  HORDEWIRE_REQUIRE(entries_.empty() && views_.empty() && indexed_.empty());
  floors_ = std::move(floors);
  entries_.emplace_back().obstacle.tags.add("wall");
  blocking_count_ = 1;
  bounds_ = floors_->bounds();
  whole_ == this ? make_floor_levels() : insert_floor_edges(walls_, true);
}

void Level::make_floor_levels() {
  for (uint32_t floor = 0; floor < floors_->count(); ++floor) {
    Level& copy = *floor_levels_.emplace_back(std::make_unique<Level>());
    copy.whole_ = this;
    copy.floor_ = floor;
    copy.ground_ = ground_;
    copy.links_ = links_;
    copy.set_floors(floors_);
  }
}

void Level::insert_floor_edges(WallIndex& index, bool with_cuts) const {
  for (const FloorEdge& edge : floors_->edges().of_floor[floor_]) {
    if (with_cuts || !edge.is_a_cut) index.insert({{edge.from, edge.to}, kFloorsHandle});
  }
}

bool Level::has_ground_at(Spot spot) const {
  HORDEWIRE_ASSERT(is_one_floor());
  const std::optional<Floors::Ground> ground = floors_->on(floor_, spot);
  return ground && std::abs(ground->z - spot.z) < kSameFloorM;
}

bool Level::is_in(const HeightRange& heights, Vec2 point) const {
  if (!floors_) return heights.holds_floor(0);
  const std::optional<Floors::Ground> ground = floors_->on(floor_, point);
  return ground && heights.holds_floor(ground->z);
}

// One floor may be at many heights, so a wall that has a range is on it only in parts.
std::vector<Wall> Level::walls_of(uint32_t handle, std::span<const Capsule> edges) const {
  constexpr double kPartM = 0.5;
  const Obstacle& of = obstacle(handle);
  const bool is_limited = of.heights.is_limited();
  const auto is_here = [&](Vec2 point, double radius) {
    if (radius < kPartM && floors_->on(floor_, point)) return is_in(of.heights, point);
    const std::array<Vec2, 5> round{{{}, {1, 0}, {0, 1}, {-1, 0}, {0, -1}}};
    return std::ranges::any_of(
        round, [&](Vec2 way) { return is_in(of.heights, point + way * (radius + kPartM / 2)); });
  };
  std::vector<Wall> walls;
  for (const Capsule& edge : edges) {
    Wall wall{edge, handle, of.blocks_movement, of.blocks_sight, is_limited};
    if (!is_limited || whole_ == this) {
      wall.blocks_movement &= floors_ || of.heights.holds_floor(0);
      walls.push_back(wall);
      continue;
    }
    const int parts = edge.bounds().overlaps(floors_->bounds())
                          ? 1 + static_cast<int>(length(edge.b - edge.a) / kPartM)
                          : 0;
    const auto at = [&](double part) { return edge.a + (edge.b - edge.a) * (part / parts); };
    for (int part = 0; part < parts; ++part) {
      const int first = part;
      while (part < parts && is_here(at(part + 0.5), edge.radius)) ++part;
      if (part == first) continue;
      wall.a = at(first);
      wall.b = part == parts ? edge.b : at(part);
      walls.push_back(wall);
    }
  }
  return walls;
}

Footing Level::locate(const Location& point, std::optional<double> standing_z) const {
  if (!floors_) return {{point}};
  if (point.z || !standing_z) return within_walls(floors_->nearest(point));
  const Footing level = floors_->nearest({point, standing_z});
  const Footing lowest = floors_->nearest(point);
  return within_walls(are_level(level.z, *standing_z) && Vec2(level) == Vec2(lowest) ? level
                                                                                     : lowest);
}

// Ground at the very edge may lie just beyond the wall that stands for that edge.
Footing Level::within_walls(Footing ground) const {
  constexpr double kInsideM = 2 * kWallErrorM;
  const Level& own = on_floor(ground.floor);
  own.walls().for_each_near(ground, kInsideM, [&](const Wall& wall) {
    if (wall.obstacle != kFloorsHandle || !wall.within(ground, kWallErrorM + kCrackM)) return;
    const HalfPlane inside = HalfPlane::left_of_edge(wall.a, wall.b);
    const Vec2 moved = ground + inside.slope * (kInsideM - inside.at(ground));
    // At a ledge, the floor's other wall there belongs to the ground above or below.
    const std::optional<Floors::Ground> there = floors_->on(ground.floor, moved);
    if (there && std::abs(there->z - ground.z) < floors_->max_step())
      ground = own.footing_at(moved, ground.z);
  });
  return ground;
}

Footing Level::put_down(const Footing& ground, double radius) const {
  const Level& own = on_floor(ground.floor);
  return own.footing_at(own.put_down(Vec2(ground), radius), ground.z);
}

Path Level::located(Path path, double start_z) const {
  for (Path::Point& point : path.points) {
    if (!floors_) break;
    const Footing ground = locate(point.position, start_z);
    point.position = {ground, start_z = ground.z};
  }
  return path;
}

// A lane is left out where the link is wider than the ground at either end.
std::vector<std::array<Footing, 2>> Level::lane_ends(const OffMeshLink& link) const {
  const std::array middle{locate(link.from), locate(link.to)};
  const Vec2 way = unit(middle[1] - middle[0]);
  const Vec2 across = way == Vec2{} ? Vec2{1, 0} : left_of(way);
  const auto count = static_cast<double>(OffMeshLink::lanes_in(link.width));
  std::vector<std::array<Footing, 2>> ends;
  for (size_t lane = 0; count > 1 && lane < OffMeshLink::lanes_in(link.width); ++lane) {
    const Vec2 shift = across * (link.width * ((static_cast<double>(lane) + 0.5) / count - 0.5));
    const auto beside = [&](const Footing& end) {
      return floors_ ? floors_->follow(end, end + shift)
                     : Footing{{Rect::around({}, kMaxCoordinateM).clamp(end + shift)}};
    };
    const std::array own{beside(middle[0]), beside(middle[1])};
    const auto is_in_line = [&](size_t end) {
      return length(own[end] - (middle[end] + shift)) < kSameFloorM / 2 &&
             std::abs(own[end].z - middle[end].z) < kSameFloorM + length(shift) / 2;
    };
    if (is_in_line(0) && is_in_line(1)) ends.push_back(own);
  }
  return ends.empty() ? std::vector(1, middle) : ends;
}

}  // namespace hordewire
