#include "sim/level/face_grid.h"

#include <fmt/format.h>

#include <numeric>

namespace hordewire {
namespace {

constexpr double kMostSquares = 1 << 19;
constexpr size_t kMostPatches = 4'000'000;
/// Whatever reads the grid compares the patches of a square in pairs.
constexpr size_t kMostPatchPairs = 100'000'000;
/// Few levels have an edge along a square's side if the grid begins so far outside them.
constexpr Vec2 kGridOffsetM{0.381, 0.437};
constexpr double kLeastPatchArea = 1e-10;

}  // namespace

Fault too_many_faces(Vec2 near) {
  return {FaultCode::kLimit, "",
          fmt::format("has too many faces near ({:.1f}, {:.1f}); simplify the mesh, or bake it",
                      near.x, near.y)};
}

Result<FaceGrid> FaceGrid::of(std::vector<Face> faces) {
  FaceGrid grid;
  grid.faces_ = std::move(faces);
  for (const Face& face : grid.faces_) grid.bounds_.add(bounds_of(face.corners()));
  grid.origin_ = grid.bounds_.min - kGridOffsetM;
  const Vec2 extent = grid.bounds_.max - grid.origin_;
  while (extent.x * extent.y > kMostSquares * grid.square_m_ * grid.square_m_) grid.square_m_ *= 2;
  grid.per_square_ = 1 / grid.square_m_;
  grid.size_ = grid.square_at(grid.bounds_.max) + Cell{1, 1};
  if (auto fault = grid.cut_faces()) return *fault;
  return grid;
}

Rect FaceGrid::part_between(std::span<const Vec2> polygon, const Rect& band) {
  Rect reach;
  Vec2 from = polygon.back();
  for (const Vec2 to : polygon) {
    SegmentPart part;
    part.keep(from.y - band.min.y, to.y - band.min.y);
    part.keep(band.max.y - from.y, band.max.y - to.y);
    if (!part.empty()) {
      reach.add(from + (to - from) * part.begin);
      reach.add(from + (to - from) * part.end);
    }
    from = to;
  }
  return reach;
}

MaybeFault FaceGrid::cut_faces() {
  std::vector<std::pair<uint32_t, uint32_t>> patches;
  starts_.assign(static_cast<size_t>(size_.x) * size_.y + 1, 0);
  size_t tried = 0;
  size_t pairs = 0;
  for (uint32_t i = 0; i < faces_.size(); ++i) {
    for_each_square(faces_[i].corners(), 0, [&](Cell square) {
      ++tried;
      if (area_of(polygon_of(faces_[i], square)) < kLeastPatchArea) return;
      pairs += 2 * size_t{starts_[number_of(square) + 1]++} + 1;
      patches.emplace_back(number_of(square), i);
    });
    if (tried > kMostPatches || pairs > kMostPatchPairs) return too_many_faces(faces_[i].centre());
  }
  std::inclusive_scan(starts_.begin(), starts_.end(), starts_.begin());
  std::vector<uint32_t> next = starts_;
  face_of_.resize(patches.size());
  for (const auto& [square, face] : patches) face_of_[next[square]++] = face;
  return {};
}

}  // namespace hordewire
