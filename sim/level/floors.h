#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "sim/level/floor_edges.h"
#include "sim/level/heights.h"
#include "sim/level/wall_index.h"

namespace hordewire {

/// An upright rectangle that blocks sight, where a surface ends at a wall and not at a ledge.
struct Screen {
  Vec2 from;
  Vec2 to;
  double bottom = 0;
  double top = 0;
};

/// A level's walkable surface, which may lie over itself.
///
/// It is cut into *floors*: sheets that have one height at each point, so that all which works on
/// a plane works on one of them. Each bit of ground is owned by one floor. That floor also has a
/// margin of the ground round about, and a body that walks into the margin passes to its owner.
/// Floors' numbers are never shown or stored, since a height says the same.
class Floors {
 public:
  /// With no `screens`, they are guessed from the faces.
  static Result<Floors> of(std::vector<Face> faces, double max_step,
                           std::vector<Screen> screens = {});

  size_t count() const { return edges_.of_floor.size(); }
  double max_step() const { return max_step_; }
  const Rect& bounds() const { return grid_.bounds(); }
  const HeightRange& heights() const { return heights_; }
  const std::vector<Face>& faces() const { return grid_.faces(); }
  const FloorEdges& edges() const { return edges_; }
  const std::vector<Screen>& screens() const { return screens_; }
  size_t bytes() const;

  struct Ground {
    double z = 0;
    uint32_t owner = 0;
    uint32_t span = 0;
  };
  /// Returns the ground that one floor has at `point`. It is quicker if the caller knows that walls
  /// have kept the point on the floor.
  [[gnu::always_inline]] std::optional<Ground> on(size_t floor, Vec2 point,
                                                  bool is_on_it = false) const {
    const Vec2 in_squares = grid_.in_squares(point);
    const Cell square{static_cast<int32_t>(in_squares.x), static_cast<int32_t>(in_squares.y)};
    if (in_squares.x < 0 || in_squares.y < 0 || square.x >= grid_.size().x ||
        square.y >= grid_.size().y)
      return {};
    const size_t at = floor * grid_.square_count() + grid_.number_of(square);
    if (at >= planes_.size() || planes_[at].cover < (is_on_it ? Plane::kPart : Plane::kAll))
      return on_a_face(floor, square, point);
    const auto& [z, along_x, along_y] = planes_[at].heights;
    return Ground{z + along_x * (in_squares.x - square.x) + along_y * (in_squares.y - square.y),
                  planes_[at].owner, planes_[at].span};
  }
  /// Returns a bit for each floor that has this ground.
  uint64_t floors_at(const Ground& ground) const { return spans_[ground.span].floors; }
  /// Returns all the ground over and under `point`, the lowest first.
  std::vector<Footing> all_at(Vec2 point) const;
  /// Returns the ground nearest to a point, or with no height, the lowest of the nearest. A metre
  /// aside counts for more than one up or down.
  Footing nearest(const Location& point) const;
  /// Returns where something ends up that stays on the ground from `from` to `to`, whatever walls
  /// there are.
  Footing follow(Spot from, Vec2 to) const;

  /// Returns the share of the way at which a line in the air first meets a face, or if
  /// `minds_screens`, a screen.
  std::optional<double> first_hit(Spot from, Spot to, bool minds_screens) const;

  /// Returns how high a wall stands beyond a point of an edge, or nothing for a ledge.
  using WallFinder = std::function<std::optional<double>(Spot at, Vec2 outwards)>;
  /// Replaces the screens with what `top_of_wall` finds along the surface's edges.
  void find_screens(const WallFinder& top_of_wall);

 private:
  /// What a floor has in one square, where that is a single plane.
  struct Plane {
    enum Cover : uint8_t { kNone, kPart, kAll };

    std::array<float, 3> heights{};
    uint32_t span : 24 = 0;
    uint32_t owner : 6 = 0;
    uint32_t cover : 2 = kNone;
  };

  Floors(FaceGrid grid, SpanGraph graph, FloorEdges edges, double max_step);
  void find_nearest_squares();
  void find_planes(std::span<const uint32_t> span_starts);
  void set_screens(std::vector<Screen> screens);
  std::optional<double> guess_top_of_wall(Spot at, Vec2 outwards) const;
  std::optional<Ground> on_a_face(size_t floor, Cell square, Vec2 point) const;
  Footing footing_on(uint32_t patch, Vec2 point) const;

  FaceGrid grid_;
  std::vector<Span> spans_;
  std::vector<uint32_t> span_of_patch_;
  /// These are for each square of each floor, as far as their memory is allowed to go.
  std::vector<Plane> planes_;
  /// For each square, the nearest that has any ground.
  std::vector<uint32_t> nearest_square_;
  FloorEdges edges_;
  double max_step_;
  HeightRange heights_{Rect::kInfinity, -Rect::kInfinity};
  std::vector<Screen> screens_;
  /// A wall's `obstacle` is the index of its screen.
  WallIndex screen_index_{0};
};

}  // namespace hordewire
