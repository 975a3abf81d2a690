#include "sim/level/carve.h"

#include "sim/level/heights.h"

namespace hordewire {
namespace {

constexpr double kSameHeightM = 0.001;
constexpr size_t kMostCuts = 20'000'000;

/// The ground of `face` that `other` is too low over, as the sides of a convex region.
std::array<HalfPlane, 5> shadow_on(const Face& face, const Face& other, bool other_is_first) {
  const Vec2 origin = face.corners()[0];
  const HalfPlane above{origin, other.plane().slope - face.plane().slope,
                        other.plane().at(origin) - face.plane().value};
  const auto [a, b, c] = other.sides();
  return {a, b, c, above.plus(other_is_first ? kSameHeightM : -kSameHeightM),
          above.flipped().plus(kLeastHeadroomM - kSameHeightM)};
}

/// Returns whether that changed any piece.
bool subtract(std::vector<Convex>& pieces, std::span<const HalfPlane> region) {
  const auto is_hit = [&](const Convex& piece) { return !is_a_sliver(clipped(piece, region)); };
  if (std::ranges::none_of(pieces, is_hit)) return false;
  for (Convex& piece : std::exchange(pieces, {})) {
    if (!is_hit(piece)) {
      pieces.push_back(std::move(piece));
      continue;
    }
    for (const HalfPlane& side : region) {
      if (Convex outside = clipped(piece, side.flipped()); area_of(outside) > 0)
        pieces.push_back(std::move(outside));
      piece = clipped(std::move(piece), side);
    }
  }
  return true;
}

}  // namespace

Result<FaceGrid> carve_low_ground(FaceGrid grid) {
  const std::vector<Face>& faces = grid.faces();
  std::vector<Face> kept;
  std::vector<size_t> last_met_by(faces.size(), SIZE_MAX);
  size_t cuts = 0;
  bool any_carved = false;
  for (size_t i = 0; i < faces.size(); ++i) {
    const Face& face = faces[last_met_by[i] = i];
    const Rect box = bounds_of(face.corners()).grown(-kSameHeightM);
    std::vector<Convex> pieces{face.polygon()};
    bool is_carved = false;
    grid.for_each_square(face.corners(), 0, [&](Cell square) {
      for (const uint32_t patch : grid.patches_in(square)) {
        const size_t number = grid.face_number_of(patch);
        const Face& other = faces[number];
        if (std::exchange(last_met_by[number], i) == i ||
            other.high() < face.low() - kSameHeightM ||
            other.low() >= face.high() + kLeastHeadroomM ||
            !box.overlaps(bounds_of(other.corners())) || (cuts += pieces.size()) > kMostCuts)
          continue;
        is_carved |= subtract(pieces, shadow_on(face, other, number < i));
      }
    });
    if (cuts > kMostCuts || kept.size() > 2 * kMaxSurfaceFaces)
      return too_many_faces(face.centre());
    any_carved |= is_carved;
    for (const Convex& piece : pieces) {
      for (size_t corner = 2; corner < piece.size(); ++corner) {
        if (const auto part = Face::of(face.spot_at(piece[0]), face.spot_at(piece[corner - 1]),
                                       face.spot_at(piece[corner])))
          kept.push_back(*part);
      }
    }
  }
  if (!any_carved || kept.empty()) return grid;
  return FaceGrid::of(std::move(kept));
}

}  // namespace hordewire
