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
    const Span* span = nullptr;
  };
  /// Returns the ground that one floor has at `point`.
  std::optional<Ground> on(size_t floor, Vec2 point) const {
    std::optional<Ground> found;
    double deepest = -kCrackM;
    for (const uint32_t patch : grid_.patches_in(grid_.square_at(point))) {
      const Span& span = spans_[span_of_patch_[patch]];
      if ((span.floors >> floor & 1) == 0) continue;
      const Face& face = grid_.face_of(patch);
      if (span.is_plain) return Ground{face.plane().at(point), &span};
      const double inset = face.inset(point);
      if (inset >= 0) return Ground{face.height_at(point), &span};
      if (inset > deepest) found = {face.height_at(point), &span};
      deepest = std::max(deepest, inset);
    }
    return found;
  }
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
  Floors(FaceGrid grid, SpanGraph graph, FloorEdges edges, double max_step);
  void find_nearest_squares();
  void set_screens(std::vector<Screen> screens);
  std::optional<double> guess_top_of_wall(Spot at, Vec2 outwards) const;
  Footing footing_on(uint32_t patch, Vec2 point) const;

  FaceGrid grid_;
  std::vector<Span> spans_;
  std::vector<uint32_t> span_of_patch_;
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
