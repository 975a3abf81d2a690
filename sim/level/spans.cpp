#include "sim/level/spans.h"

#include <fmt/format.h>

#include <cfloat>
#include <numeric>

#include "sim/level/heights.h"

namespace hordewire {
namespace {

constexpr size_t kMostSpans = 4'000'000;
constexpr double kPlaneErrorM = 0.025;

/// Where a span meets one side of its square: x is the way along that, and y the height.
using SpanSides = std::array<Rect, 4>;

class SpanFinder {
 public:
  SpanFinder(const FaceGrid& grid, double max_step) : grid_(grid), max_step_(max_step) {}

  Result<SpanGraph> find() {
    graph_.span_of_patch.resize(grid_.patch_count());
    for (size_t number = 0; number < grid_.square_count(); ++number) {
      const Cell square = grid_.square_of(number);
      if (square.x == 0) row_below_ = std::exchange(row_, {});
      row_.emplace_back();
      if (auto fault = add_square(square)) return *fault;
      graph_.starts.push_back(static_cast<uint32_t>(graph_.spans.size()));
      if (square.x > 0) join_across(row_[square.x - 1], row_.back(), 0);
      if (square.y > 0) join_across(row_below_[square.x], row_.back(), 1);
      if (graph_.spans.size() > kMostSpans || rivals_.size() > 4 * kMostSpans)
        return too_many_faces(grid_.box_of(square).min);
    }
    graph_.neighbors = SpanLists(graph_.spans.size(), neighbors_);
    graph_.rivals = SpanLists(graph_.spans.size(), rivals_);
    return std::move(graph_);
  }

 private:
  using Square = std::vector<std::pair<uint32_t, SpanSides>>;

  struct Piece {
    uint32_t patch = 0;
    const Face* face = nullptr;
    Convex polygon;
    Rect box;
    size_t joined_to = 0;
  };

  size_t root_of(size_t piece) {
    while (pieces_[piece].joined_to != piece)
      piece = pieces_[piece].joined_to = pieces_[pieces_[piece].joined_to].joined_to;
    return piece;
  }

  bool has_a_corner_on(const Piece& piece, const Piece& other) const {
    return std::ranges::any_of(piece.polygon, [&](Vec2 corner) {
      return other.face->inset(corner) > -kCrackM && other.box.grown(kCrackM).contains(corner) &&
             std::abs(piece.face->height_at(corner) - other.face->height_at(corner)) <= max_step_;
    });
  }

  static bool overlap(const Piece& one, const Piece& other) {
    if (std::max(one.face->high() - other.face->low(), other.face->high() - one.face->low()) <
        kLeastHeadroomM / 2)
      return false;
    return !is_a_sliver(clipped(one.polygon, other.face->sides()));
  }

  MaybeFault add_square(Cell square) {
    pieces_.clear();
    for (const uint32_t patch : grid_.patches_in(square)) {
      Convex polygon = grid_.polygon_of(grid_.face_of(patch), square);
      const Rect box = bounds_of(polygon);
      pieces_.push_back({patch, &grid_.face_of(patch), std::move(polygon), box, pieces_.size()});
    }
    std::vector<std::pair<size_t, size_t>> overlaps;
    for (size_t i = 0; i < pieces_.size(); ++i) {
      for (size_t k = 0; k < i; ++k) {
        if (!pieces_[i].box.grown(kCrackM).overlaps(pieces_[k].box)) continue;
        if (has_a_corner_on(pieces_[i], pieces_[k]) || has_a_corner_on(pieces_[k], pieces_[i])) {
          const auto [first, second] = std::minmax({root_of(i), root_of(k)});
          pieces_[second].joined_to = first;
        } else if (overlap(pieces_[i], pieces_[k])) {
          overlaps.emplace_back(i, k);
        }
      }
    }
    add_spans(grid_.box_of(square));
    return add_rivals(overlaps, square);
  }

  void add_spans(const Rect& box) {
    const size_t first = graph_.spans.size();
    std::vector<double> areas;
    std::vector<double> largest;
    for (size_t i = 0; i < pieces_.size(); ++i) {
      const Piece& piece = pieces_[i];
      const Piece& root = pieces_[root_of(i)];
      if (&root == &piece) {
        graph_.span_of_patch[piece.patch] = static_cast<uint32_t>(graph_.spans.size());
        row_.back().emplace_back(graph_.span_of_patch[piece.patch], SpanSides{});
        graph_.spans.push_back({.low = FLT_MAX, .high = -FLT_MAX, .is_plane = true});
        areas.push_back(0);
        largest.push_back(0);
      }
      const uint32_t number = graph_.span_of_patch[piece.patch] = graph_.span_of_patch[root.patch];
      Span& span = graph_.spans[number];
      SpanSides& sides = row_.back()[number - first].second;
      const double area = area_of(piece.polygon);
      areas[number - first] += area;
      if (const HalfPlane& plane = piece.face->plane(); area >= largest[number - first]) {
        largest[number - first] = area;
        span.plane = {static_cast<float>(plane.at(box.min)),
                      static_cast<float>(plane.slope.x * box.size().x),
                      static_cast<float>(plane.slope.y * box.size().y)};
      }
      for (const Vec2 corner : piece.polygon) {
        const double z = piece.face->height_at(corner);
        span.low = std::min(span.low, static_cast<float>(z));
        span.high = std::max(span.high, static_cast<float>(z));
        for (size_t side = 0; const HalfPlane& inside : sides_of(box)) {
          if (inside.at(corner) < kCrackM)
            sides[side].add(Vec2{side % 2 == 0 ? corner.y : corner.x, z});
          ++side;
        }
      }
    }
    for (size_t i = 0; i < areas.size(); ++i)
      graph_.spans[first + i].fills_square = areas[i] > (1 - 1e-6) * box.size().x * box.size().y;
    for (const Piece& piece : pieces_) {
      Span& span = graph_.spans[graph_.span_of_patch[piece.patch]];
      const HalfPlane plane{box.min, Vec2{span.plane[1], span.plane[2]} * (1 / box.size().x),
                            span.plane[0]};
      for (const Vec2 corner : piece.polygon)
        span.is_plane &= std::abs(plane.at(corner) - piece.face->height_at(corner)) < kPlaneErrorM;
    }
  }

  MaybeFault add_rivals(std::span<const std::pair<size_t, size_t>> overlaps, Cell square) {
    const auto before = std::ssize(rivals_);
    for (const auto& [one, other] : overlaps) {
      const auto [low, high] = std::minmax(graph_.span_of_patch[pieces_[one].patch],
                                           graph_.span_of_patch[pieces_[other].patch]);
      if (low != high) {
        rivals_.emplace_back(low, high);
        continue;
      }
      // Faces that only lean over each other, as in a rough bake, are one floor.
      const Convex common = clipped(pieces_[one].polygon, pieces_[other].face->sides());
      if (area_of(common) < kLeastHeadroomM * kLeastHeadroomM) continue;
      const Vec2 at = grid_.box_of(square).min;
      return Fault{FaultCode::kLimit, "",
                   fmt::format("winds over itself within {} m near ({:.1f}, {:.1f}), which is too "
                               "tight for so large a level; cut the level into smaller ones",
                               grid_.square_m(), at.x, at.y)};
    }
    std::sort(rivals_.begin() + before, rivals_.end());
    rivals_.erase(std::unique(rivals_.begin() + before, rivals_.end()), rivals_.end());
    return {};
  }

  /// `axis` is 0 if the second square is further along x, and 1 if it is along y.
  void join_across(const Square& first, const Square& second, size_t axis) {
    for (const auto& [one, its_sides] : first) {
      const Rect& side = its_sides[axis + 2];
      const Rect reach{side.min - Vec2{kCrackM, max_step_}, side.max + Vec2{kCrackM, max_step_}};
      for (const auto& [other, other_sides] : second) {
        if (reach.overlaps(other_sides[axis])) neighbors_.emplace_back(one, other);
      }
    }
  }

  const FaceGrid& grid_;
  double max_step_;
  SpanGraph graph_;
  std::vector<Piece> pieces_;
  std::vector<Square> row_;
  std::vector<Square> row_below_;
  std::vector<std::pair<uint32_t, uint32_t>> neighbors_;
  std::vector<std::pair<uint32_t, uint32_t>> rivals_;
};

}  // namespace

SpanLists::SpanLists(size_t spans, std::span<const std::pair<uint32_t, uint32_t>> pairs)
    : starts_(spans + 1), items_(2 * pairs.size()) {
  for (const auto& [one, other] : pairs) {
    ++starts_[one + 1];
    ++starts_[other + 1];
  }
  std::inclusive_scan(starts_.begin(), starts_.end(), starts_.begin());
  std::vector<uint32_t> next = starts_;
  for (const auto& [one, other] : pairs) {
    items_[next[one]++] = other;
    items_[next[other]++] = one;
  }
}

Result<SpanGraph> find_spans(const FaceGrid& grid, double max_step) {
  return SpanFinder(grid, max_step).find();
}

}  // namespace hordewire
