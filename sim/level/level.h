#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "sim/level/box_index.h"
#include "sim/level/floors.h"
#include "sim/level/links.h"
#include "sim/level/path.h"
#include "sim/level/shape.h"
#include "sim/level/tags.h"
#include "sim/level/wall_index.h"
#include "sim/level/zone.h"

namespace hordewire {

struct Obstacle {
  Shape shape;
  bool blocks_movement = true;
  bool blocks_sight = true;
  Tags tags;
  std::optional<Shape> visual;
  /// It can be broken while this is above 0.
  float health = 0;
  std::optional<Zone> zone;
  /// Names one that has health or is a zone. Unlike its handle, it is the same after a checkpoint.
  std::string id;
  HeightRange heights;

  bool shapes_routes() const { return blocks_movement || (zone && zone->is_costly()); }
  bool is_breakable() const { return health > 0 && blocks_movement; }
};

/// What stands for an obstacle when agents steer clear of it. The numbers are `v1::BoundsType`'s.
enum class BoundsType : uint8_t { kShape, kAabb, kVisual };

/// A room's obstacles, and what they let a body do. Queries may run on many threads at once.
///
/// A level that has floors keeps a copy of itself for each, in which that floor's edges are walls.
/// Whatever takes points with no height must be asked of such a copy. A flat level is its own.
class Level {
 public:
  /// A line of no width would slip between two blocks that touch at a corner.
  static constexpr double kRayRadiusM = 0.005;

  Level() = default;
  Level(const Level&) = delete;
  Level& operator=(const Level&) = delete;

  /// Among floors, this is the handle of their own edges.
  static constexpr uint32_t kFloorsHandle = 0;

  /// Requires a level that has nothing in it yet.
  void set_floors(std::shared_ptr<const Floors> floors);
  /// Returns null for a flat level.
  const Floors* floors() const { return floors_.get(); }
  size_t floor_count() const { return floors_ ? floors_->count() : 1; }
  const Level& on_floor(size_t floor) const {
    return floors_ ? *whole_->floor_levels_[floor] : *this;
  }
  const Level& at(Cell cell) const { return on_floor(floor_of(cell)); }
  size_t floor() const { return floor_; }
  Cell own_cell_at(Vec2 point) const { return cell_at(point, floor_); }

  /// Returns the ground that a user means by a point. With no height, that is the floor which is
  /// level with `standing_z` if there is one, and else the lowest.
  Footing locate(const Location& point, std::optional<double> standing_z = {}) const;
  Footing locate(Spot spot) const {
    return floors_ ? within_walls(floors_->nearest({spot, spot.z})) : Footing{{spot}};
  }
  /// Calls `visit(footing)` for all the ground over and under `point`.
  void for_each_ground(Vec2 point, auto visit) const {
    if (!floors_) return visit(Footing{{point}});
    for (const Footing& ground : floors_->all_at(point)) visit(ground);
  }
  /// Returns the ground at `point`, on the floor that has `centre`.
  Spot beside(Spot centre, Vec2 point) const {
    return floors_ ? Spot(on_floor(locate(centre).floor).footing_at(point, centre.z)) : Spot{point};
  }
  /// Moves `ground` to where a body is not trapped.
  Footing put_down(const Footing& ground, double radius) const;
  /// Gives each point of a path the height of its ground, for a walker that starts at `start_z`.
  Path located(Path path, double start_z) const;
  /// Returns this floor's ground at `point`, or if it has none there, keeps the height `z`.
  Footing footing_at(Vec2 point, double z) const {
    if (!floors_) return {{point}};
    const std::optional<Floors::Ground> ground = floors_->on(floor_, point);
    return ground ? Footing{{point, ground->z}, ground->owner} : Footing{{point, z}, floor_};
  }
  /// Whether the ground at `spot` is part of this floor, so that a clear way there leads to it.
  bool holds(Spot spot) const { return !floors_ || has_ground_at(spot); }
  /// Whether an obstacle is on this floor's ground at `point`.
  bool covers(const Obstacle& of, Vec2 point) const {
    return of.shape.contains(point) && (!of.heights.is_limited() || is_in(of.heights, point));
  }

  /// `number` is from 1, and no link may have it.
  void add_link(uint32_t number, OffMeshLink link);
  void remove_link(uint32_t number);
  const Links& links() const { return *links_; }
  bool has_links() const { return link_count_ > 0; }

  uint32_t add(Obstacle obstacle);
  void remove(uint32_t handle);
  const Obstacle& obstacle(uint32_t handle) const { return entries_[handle].obstacle; }
  /// Rises with each that is added. Ties between walls go by this, and never by handles, so a level
  /// whose obstacles are added again in this order answers every query alike.
  uint64_t order_of(uint32_t handle) const { return entries_[handle].order; }
  /// Requires an obstacle that has health, and some that is left. Routes do not hear of it.
  void set_health(uint32_t handle, float health);
  static void serialize(auto& self, auto& archive) {
    archive(self.bounds_, self.changes_);
    if constexpr (std::remove_reference_t<decltype(archive)>::kDeserializes) self.share_bounds();
  }

  /// Keeps a view for each of `passed`: the same level, with the same handles, in which obstacles
  /// with one of those tags block neither movement nor sight.
  void set_views(const std::vector<Tags>& passed);
  /// Views count from 1. Any other number is the level itself.
  const Level& view(size_t number) const {
    return number - 1 < views_.size() ? *views_[number - 1].level : *this;
  }
  size_t view_count() const { return views_.size(); }
  const WallIndex& walls() const { return walls_; }
  /// From now on `nearest_bounds` works for `type`. Only rooms that need it pay for it.
  void index_bounds(BoundsType type);

  /// Nothing `fits` outside `ground`. It stops no movement: that takes a wall.
  /// Call it first of all.
  void set_ground(const Rect& ground) { ground_ = ground; }
  const Rect& ground() const { return ground_; }

  /// Whether there is anything that routes go round, which may be only a zone.
  bool blocks_anything() const { return blocking_count_ > 0; }
  /// Covers all that has blocked movement since the level was last free of it.
  const Rect& bounds() const { return bounds_; }
  /// Returns where movement has been blocked or freed since the changes were last taken.
  const std::vector<Rect>& changes() const { return changes_; }
  std::vector<Rect> take_changes() { return std::exchange(changes_, {}); }

  bool solid_at(Vec2 point) const;
  /// Returns the distance from `point` to the nearest surface that blocks movement, or `most` if
  /// that is less.
  double clearance(Vec2 point, double most) const;
  /// Whether the clearance is less than `range`. It stops at the first wall that shows so.
  bool has_wall_within(Vec2 point, double range) const;
  bool fits(Vec2 point, double radius) const;
  /// Whether `point` lies between two walls that are at most `width` apart.
  bool is_doorway(Vec2 point, double width) const;
  /// Whether a disc can go straight from `from` to `to`. Requires `from` outside all solids.
  bool passable(Vec2 from, Vec2 to, double radius) const;

  /// Does what `passable` does, for a body that can brush past a wall on one side, though not on
  /// both at once.
  bool walkable(Vec2 from, Vec2 to, double radius) const;

  /// Whether nothing hides somebody who stands at `to` from one at `from`: nothing with one of
  /// `tags`, or with no tags, nothing that blocks sight. Floors always hide.
  [[gnu::always_inline]] bool clear_sight(const Spot& from, const Spot& to,
                                          const Tags& tags) const {
    return entries_.empty() || clear_line(raised(from, kEyeHeightM), raised(to, kEyeHeightM), tags);
  }
  /// The same, between two points in the air.
  bool clear_line(Spot from, Spot to, const Tags& tags) const;
  /// Whether a disc could fly from one point in the air to another.
  bool clear_flight(Spot from, Spot to, double radius) const;
  /// Returns the point in the air that a user means by an eye or a muzzle. One that is at the feet,
  /// or has no height, is raised to the eyes.
  Spot eye_at(const Location& point) const;

  struct Stop {
    uint32_t obstacle = 0;
    double distance = 0;
  };
  /// The first thing that blocks sight on a ray from a point in the air. `along` has length 1, and
  /// its z is the rise in each metre. Distances are as seen from above.
  std::optional<Stop> cast(Spot from, Spot along, double range) const;

  struct PlacedZone {
    Rect bounds;
    uint32_t obstacle = 0;
  };
  /// The zones are in the order in which they were added.
  std::span<const PlacedZone> zones() const { return zones_; }
  /// Profiles for which all ground costs the same share a terrain. It is one more than the first
  /// such profile, or 0 if no zone costs them anything.
  uint16_t terrain_of(size_t profile) const;
  /// Whether the straight way starts in, or meets, a zone that is costly in `terrain`.
  bool has_costs_between(Vec2 from, Vec2 to, uint16_t terrain) const;
  bool is_hazardous(Vec2 point, size_t profile) const;
  /// Gives the cost of each 1 m cell of a page, by rows, or leaves `costs` empty if all are open.
  /// Returns the work, in flooded cells.
  int64_t price_page(Cell page, uint16_t terrain, std::vector<uint8_t>& costs) const;

  bool has_breakables() const { return breakable_count_ > 0; }
  struct SurfacePoint {
    uint32_t obstacle = 0;
    Vec2 point;
  };
  /// Finds the nearest point within `range` of a breakable obstacle for which `counts(found)`.
  std::optional<SurfacePoint> nearest_breakable(Vec2 point, double range, auto counts) const {
    std::optional<SurfacePoint> nearest;
    walls_.for_each_near(point, range, [&](const Wall& wall) {
      if (!wall.blocks_movement || !obstacle(wall.obstacle).is_breakable() ||
          !wall.within(point, range))
        return;
      const SurfacePoint found{wall.obstacle, wall.nearest_on_surface(point)};
      if (!counts(found)) return;
      nearest = found;
      range = wall.distance(point);
    });
    return nearest;
  }
  /// The same for one that nothing solid parts from `point`.
  std::optional<SurfacePoint> exposed_breakable(Vec2 point, double range) const;
  /// Returns the breakable obstacle on whose surface `point` lies.
  std::optional<uint32_t> breakable_at(Vec2 point) const;
  /// Returns a point just short of `surface` as seen from `from`, where a ray can end unstopped.
  static Vec2 short_of(Vec2 surface, Vec2 from) {
    return surface + clamp_length(from - surface, 10 * kRayRadiusM);
  }

  struct NearBounds {
    uint32_t obstacle = 0;
    /// The offset is from the point that was asked about.
    Vec2 offset;
  };
  /// Finds the nearest bounds of an obstacle that has one of `tags` or, with no tags, that blocks
  /// movement. Bounds that hold `point` do not count, or they would keep it in.
  std::optional<NearBounds> nearest_bounds(Vec2 point, double range, BoundsType type,
                                           const Tags& tags) const;

  void prefetch_bounds(Vec2 point, BoundsType type) const {
    indexes_[size_t(type)].prefetch(point);
  }

  /// Returns where a disc ends up that tries to go from `from` to `to`, sliding along what it
  /// meets. Its centre never crosses a wall.
  Vec2 slide(Vec2 from, Vec2 to, double radius) const;
  /// Does the same more quickly, where no other wall is within `slack` of the disc at `to`. It has
  /// no answer for a long step or a deep contact.
  static std::optional<Vec2> slide_along(const Wall& wall, Vec2 from, Vec2 to, double radius,
                                         double slack);
  /// The way out for a disc that is inside a solid or wedged, through no other wall if possible.
  std::optional<Vec2> nearest_free(Vec2 point, double radius) const;
  /// Returns `point`, or the way out from it if it needs one and there is any.
  Vec2 put_down(Vec2 point, double radius) const {
    return is_trapped(point, radius) ? nearest_free(point, radius).value_or(point) : point;
  }
  /// Frees a disc that the obstacle put down within `change` has pinned against another. The way
  /// out leads through the one that was put down, and through no other.
  std::optional<Vec2> out_from_under(Vec2 point, double radius, const Rect& change) const;
  bool is_trapped(Vec2 point, double radius) const {
    return !fits(point, kRayRadiusM) || is_wedged(point, radius);
  }

 private:
  static constexpr size_t kBoundsTypes = 3;
  struct Entry {
    Obstacle obstacle;
    uint64_t order = 0;
    // Its handles in each index.
    std::vector<uint32_t> walls;
    std::array<std::vector<uint32_t>, kBoundsTypes> bounds;
  };

  struct View {
    Tags passed;
    std::unique_ptr<Level> level;

    Obstacle seen(Obstacle obstacle) const;
  };

  void insert(uint32_t handle, Obstacle obstacle);
  /// Calls `visit(copy)` for each view and each floor's copy.
  void for_each_copy(auto visit) {
    for (const View& view : views_) visit(*view.level);
    for (const auto& copy : floor_levels_) visit(*copy);
  }
  /// Returns the walls that some edges of an obstacle are on this floor.
  std::vector<Wall> walls_of(uint32_t handle, std::span<const Capsule> edges) const;
  void make_floor_levels();
  void insert_floor_edges(WallIndex& index, bool with_cuts) const;
  bool has_ground_at(Spot spot) const;
  Footing within_walls(Footing ground) const;
  bool is_in(const HeightRange& heights, Vec2 point) const;
  std::vector<std::array<Footing, 2>> lane_ends(const OffMeshLink& link) const;
  void count_link(uint32_t number, bool is_added);
  void count_blocker(bool is_added);
  /// Whether it can be asked about points with no height.
  bool is_one_floor() const { return floor_levels_.empty(); }
  WallIndex& index_for(const Obstacle& of) {
    return of.zone && !of.blocks_movement && !of.blocks_sight ? zone_outlines_ : walls_;
  }
  void count_zone(uint32_t handle, const Obstacle& of, bool is_added);
  bool is_costly_in(uint32_t handle, uint16_t terrain) const;
  std::vector<uint32_t> handles_in_order() const;
  View make_view(const Tags& passed) const;
  void share_bounds();
  void insert_bounds(uint32_t handle, BoundsType type);
  bool is_wedged(Vec2 point, double radius) const;
  std::optional<Vec2> out_of_slit(Vec2 point, double radius) const;
  std::optional<Vec2> out_of_solid(Vec2 point, double radius, bool may_wedge,
                                   std::optional<uint32_t> crusher = {}) const;
  bool is_way_out(Vec2 point, Vec2 place, std::optional<uint32_t> crusher) const;
  Vec2 shortest_way_out(Vec2 point) const;
  Vec2 hop(Vec2 from, Vec2 to, double radius) const;

  std::vector<Entry> entries_;
  std::vector<uint32_t> free_handles_;
  uint64_t added_ = 0;
  // Each reaches as far as its usual query: an ordinary body's step, and avoidance's default range.
  WallIndex walls_{0.8};
  /// The outlines of the zones that block nothing are kept apart, since they would slow every cast.
  WallIndex zone_outlines_{0};
  std::array<WallIndex, kBoundsTypes> indexes_{WallIndex(3), WallIndex(3), WallIndex(3)};
  std::vector<BoundsType> indexed_;
  BoxIndex interiors_;
  size_t blocking_count_ = 0;
  size_t breakable_count_ = 0;
  std::vector<PlacedZone> zones_;
  /// So many costly zones are among `walls_`, since they block sight.
  int64_t hiding_zones_ = 0;
  /// For each profile, the sum of a hash of each costly zone's set of profiles, if it is in that.
  std::vector<uint64_t> terrain_digests_;
  std::vector<View> views_;
  std::shared_ptr<const Floors> floors_;
  std::vector<std::unique_ptr<Level>> floor_levels_;
  /// In a floor's copy, these two are the level that it is a copy of, and the floor's number.
  const Level* whole_ = this;
  uint32_t floor_ = 0;
  /// All copies share one.
  std::shared_ptr<Links> links_ = std::make_shared<Links>();
  size_t link_count_ = 0;
  Rect bounds_;
  Rect ground_ = Rect::around({}, kMaxCoordinateM);
  std::vector<Rect> changes_;
};

}  // namespace hordewire
