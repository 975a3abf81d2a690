#pragma once

#include <ranges>
#include <span>
#include <vector>

#include "base/result.h"
#include "sim/level/face.h"
#include "sim/level/page_map.h"

namespace hordewire {

/// Faces, cut by a grid of squares as seen from above. The part of one face in one square is a
/// *patch*. Squares are 1 m wide, or wider on a level that would have too many.
class FaceGrid {
 public:
  /// Requires a face. Refuses faces that would take too long to compare with each other.
  static Result<FaceGrid> of(std::vector<Face> faces);

  const std::vector<Face>& faces() const { return faces_; }
  const Rect& bounds() const { return bounds_; }
  double square_m() const { return square_m_; }
  Cell size() const { return size_; }
  size_t square_count() const { return starts_.size() - 1; }
  size_t patch_count() const { return face_of_.size(); }
  size_t bytes() const {
    return sizeof(Face) * faces_.size() + 4 * (starts_.size() + face_of_.size());
  }

  Vec2 in_squares(Vec2 point) const { return (point - origin_) * per_square_; }
  Cell square_at(Vec2 point) const { return cell_at(in_squares(point)); }
  Cell clamp(Cell square) const {
    return {std::clamp(square.x, 0, size_.x - 1), std::clamp(square.y, 0, size_.y - 1)};
  }
  bool has(Cell square) const { return clamp(square) == square; }
  uint32_t number_of(Cell square) const { return square.y * size_.x + square.x; }
  Cell square_of(size_t number) const {
    return {static_cast<int32_t>(number % size_.x), static_cast<int32_t>(number / size_.x)};
  }
  Rect box_of(Cell square) const {
    const Vec2 min = origin_ + Vec2{1.0 * square.x, 1.0 * square.y} * square_m_;
    return {min, min + Vec2{square_m_, square_m_}};
  }

  /// The numbers of a square's patches. One outside the grid has none.
  auto patches_in(Cell square) const {
    const bool is_inside = has(square);
    return std::views::iota(is_inside ? starts_[number_of(square)] : 0,
                            is_inside ? starts_[number_of(square) + 1] : 0);
  }
  uint32_t face_number_of(uint32_t patch) const { return face_of_[patch]; }
  const Face& face_of(uint32_t patch) const { return faces_[face_of_[patch]]; }
  Convex polygon_of(const Face& face, Cell square) const {
    return clipped(face.polygon(), sides_of(box_of(square)));
  }

  /// Calls `visit(square)` for each that a convex polygon, or a segment, comes within `margin` of.
  void for_each_square(std::span<const Vec2> polygon, double margin, auto visit) const {
    const Rect box = bounds_of(polygon).grown(margin);
    if (!box.overlaps(bounds_)) return;
    const int32_t last_row = square_at(bounds_.clamp(box.max)).y;
    for (int32_t row = square_at(bounds_.clamp(box.min)).y; row <= last_row; ++row) {
      const Rect reach = part_between(polygon, box_of({0, row}).grown(margin)).grown(margin);
      if (reach.empty()) continue;
      const int32_t last = square_at(bounds_.clamp(reach.max)).x;
      for (int32_t x = square_at(bounds_.clamp(reach.min)).x; x <= last; ++x) visit(Cell{x, row});
    }
  }

 private:
  /// Bounds the part of a polygon that is within the y of `band`.
  static Rect part_between(std::span<const Vec2> polygon, const Rect& band);
  MaybeFault cut_faces();

  std::vector<Face> faces_;
  Rect bounds_;
  Vec2 origin_;
  double square_m_ = 1;
  double per_square_ = 1;
  Cell size_;
  /// The first patch of each square, by rows, and then the number of patches.
  std::vector<uint32_t> starts_;
  std::vector<uint32_t> face_of_;
};

/// The fault of a surface that is too finely drawn, or too often over itself, near a point.
Fault too_many_faces(Vec2 near);

}  // namespace hordewire
