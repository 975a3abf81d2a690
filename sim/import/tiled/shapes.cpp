#include "sim/import/tiled/shapes.h"

#include <array>

#include "base/assert.h"
#include "base/limits.h"
#include "base/portable_math.h"
#include "proto/schema/reflect.h"
#include "sim/import/common/outlines.h"

namespace hordewire {
namespace {

constexpr double kCurveErrorM = 0.01;
constexpr double kMostWallThicknessM = 100;
constexpr double kRounding = 1e-9;

/// Draws an image of `image` pixels in a box of `size` whose top left is at the origin.
Affine tile_in_box(const TileUse& use, Vec2 image, Vec2 size) {
  Vec2 scale{size.x / image.x, size.y / image.y};
  Vec2 center = size * 0.5;
  if (use.tileset) {
    if (use.tileset->keeps_aspect) scale.x = scale.y = std::min(scale.x, scale.y);
    center = center + Affine::scale(scale)(use.tileset->draw_offset);
  }
  Affine flip = Affine::scale({(use.flips & TileUse::kFlipX) != 0 ? -1.0 : 1.0,
                               (use.flips & TileUse::kFlipY) != 0 ? -1.0 : 1.0});
  if ((use.flips & TileUse::kSwapAxes) != 0) {
    flip = flip * Affine{{0, 1}, {1, 0}};
    // Lying on its side, it keeps its bottom left corner.
    center = center + Vec2{1, 1} * ((size.y - size.x) / 2);
  }
  return Affine::shift(center) * flip * Affine::scale(scale) * Affine::shift(image * -0.5);
}

bool are_square(Vec2 a, Vec2 b) { return std::abs(dot(a, b)) <= kRounding * length(a) * length(b); }
bool are_as_long(Vec2 a, Vec2 b) {
  return std::abs(length(a) - length(b)) <= kRounding * length(a);
}

void set_polygon(v1::Obstacle& obstacle, const std::vector<Vec2>& points, const Affine& to_world,
                 bool closed = true) {
  assign(closed ? *obstacle.mutable_polygon()->mutable_points()
                : *obstacle.mutable_wall()->mutable_points(),
         points, to_world);
}

void set_rectangle(v1::Obstacle& obstacle, Vec2 size, const Affine& to_world) {
  Vec2 across = to_world.direction({size.x, 0});
  Vec2 down = to_world.direction({0, size.y});
  if (!are_square(across, down) || std::max(length(across), length(down)) > kMaxCoordinateM) {
    return set_polygon(obstacle, {{}, {size.x, 0}, size, {0, size.y}}, to_world);
  }
  if (across.x == 0) std::swap(across, down);
  v1::Box& box = *obstacle.mutable_box();
  assign(*box.mutable_center(), to_world(size * 0.5));
  assign(*box.mutable_size(), Vec2{length(across), length(down)});
  if (across.y != 0) box.set_angle_deg(360 * turns_of(across));
}

/// The box of `size`, with its corners rounded to `radii`.
void set_rounded(v1::Obstacle& obstacle, Vec2 size, Vec2 radii, const Affine& to_world) {
  const Vec2 center = size * 0.5;
  const Vec2 straight = Vec2{std::abs(center.x), std::abs(center.y)} - radii;
  const Vec2 across = to_world.direction({radii.x, 0});
  const Vec2 down = to_world.direction({0, radii.y});
  const double radius_m = std::max(length(across), length(down));
  if (are_square(across, down) && are_as_long(across, down)) {
    if (straight == Vec2{}) {
      assign(*obstacle.mutable_circle()->mutable_center(), to_world(center));
      return obstacle.mutable_circle()->set_radius(radius_m);
    }
    if (2 * radius_m <= kMostWallThicknessM) {
      set_polygon(obstacle, {center - straight, center + straight}, to_world, false);
      return obstacle.mutable_wall()->set_thickness(2 * radius_m);
    }
  }
  // A chord over an angle a falls short of its arc by about r a² / 8.
  const double chords = std::ceil(kTau / 4 * std::sqrt(radius_m / (8 * kCurveErrorM)));
  const int per_quarter = static_cast<int>(std::clamp(chords, 4.0, 64.0));
  std::vector<Vec2> points;
  for (int quarter = 0; quarter < 4; ++quarter) {
    const Vec2 corner = Affine::scale(straight)(rotate({1, 1}, direction_at(quarter / 4.0)));
    for (int i = 0; i <= per_quarter; ++i) {
      const Vec2 outwards = direction_at((quarter + 1.0 * i / per_quarter) / 4);
      points.push_back(center + corner + Affine::scale(radii)(outwards));
    }
  }
  points.erase(std::unique(points.begin(), points.end()), points.end());
  if (points.size() > 3 && points.back() == points.front()) points.pop_back();
  set_polygon(obstacle, points, to_world);
}

}  // namespace

Affine object_frame(const TiledObject& object) {
  const Vec2 axis = direction_at(object.rotation_deg / 360);
  return {axis, left_of(axis), object.position};
}

Vec2 image_size(const TileUse& use, Vec2 otherwise) {
  return use.tile ? use.tile->size : use.tileset ? use.tileset->tile_size : otherwise;
}

Affine tile_in_cell(const TileUse& use, Vec2 cell_size) {
  HORDEWIRE_REQUIRE(use.tileset != nullptr);
  const Vec2 image = image_size(use);
  const Vec2 size = use.tileset->fits_grid ? cell_size : image;
  return Affine::shift({0, cell_size.y - size.y}) * tile_in_box(use, image, size);
}

Affine tile_in_object(const TiledObject& object, Vec2 image) {
  const Vec2 size{object.size.x != 0 ? object.size.x : image.x,
                  object.size.y != 0 ? object.size.y : image.y};
  const Vec2 anchor = object.tile.tileset ? object.tile.tileset->object_anchor : Vec2{0, 1};
  return Affine::shift(Affine::scale(size)(anchor) * -1) * tile_in_box(object.tile, image, size);
}

std::optional<Rect> upright_rectangle(const TiledObject& figure, const Affine& frame) {
  std::array<Vec2, 4> corners{{{}, {figure.size.x, 0}, figure.size, {0, figure.size.y}}};
  if (figure.kind == TiledObject::Kind::kPolygon && figure.points.size() == corners.size()) {
    std::ranges::copy(figure.points, corners.begin());
  } else if (figure.kind != TiledObject::Kind::kRectangle) {
    return {};
  }
  for (Vec2& corner : corners) corner = frame(corner);
  const auto [a, b, c, d] = corners;
  const Vec2 level{c.x, a.y};
  const Vec2 upright{a.x, c.y};
  if (!(b == level && d == upright) && !(b == upright && d == level)) return {};
  Rect covered{a, a};
  covered.add(c);
  return covered;
}

void set_shape(v1::Obstacle& obstacle, const TiledObject& figure, const Affine& to_world) {
  const Vec2 half{std::abs(figure.size.x) / 2, std::abs(figure.size.y) / 2};
  switch (figure.kind) {
    case TiledObject::Kind::kEllipse: return set_rounded(obstacle, figure.size, half, to_world);
    case TiledObject::Kind::kCapsule:
      return set_rounded(obstacle, figure.size, Vec2{1, 1} * std::min(half.x, half.y), to_world);
    case TiledObject::Kind::kPolygon:
      return set_polygon(obstacle, figure.points, to_world, figure.points.size() > 2);
    case TiledObject::Kind::kPolyline: return set_polygon(obstacle, figure.points, to_world, false);
    default: return set_rectangle(obstacle, figure.size, to_world);
  }
}

}  // namespace hordewire
