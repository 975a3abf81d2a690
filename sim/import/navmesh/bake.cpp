#include "sim/import/navmesh/bake.h"

#include <Recast.h>
#include <fmt/format.h>

#include <memory>

#include "base/portable_math.h"
#include "sim/import/navmesh/shells.h"
#include "sim/import/navmesh/solids.h"

namespace hordewire {
namespace {

// Small tiles keep Recast's slower steps short, and its polygons close to the ground.
constexpr int kTileCells = 96;
constexpr int kBorderCells = 4;
constexpr double kMostCells = 16'000'000;
/// This is for all the triangles, each with the cells that it covers.
constexpr double kMostCoveredCells = 64'000'000;
constexpr double kMostCoveredInATile = 2'000'000;
constexpr double kMostLayers = 8000;

template <auto Free, class T>
auto owned(T* made) {
  return std::unique_ptr<T, decltype([](T* held) { Free(held); })>(made);
}

Fault too_large(std::string_view why) {
  return {FaultCode::kLimit, "", fmt::format("is too large to bake: {}", why)};
}

class Baker {
 public:
  Baker(std::span<const Triangle> geometry, const v1::Bake& settings)
      : geometry_(geometry), settings_(settings) {
    double facing_up = 0;
    double facing_down = 0;
    for (const Triangle& triangle : geometry) {
      (normal_of(triangle).z > 0 ? facing_up : facing_down) += std::abs(normal_of(triangle).z);
      for (const Spot& corner : triangle) {
        bounds_.add(corner);
        heights_ = {std::min(heights_.min, corner.z), std::max(heights_.max, corner.z)};
      }
    }
    // A level that was mirrored on export is wound the other way.
    up_ = 4 * facing_up < facing_down ? -1 : 1;
    cell_m_ = settings.has_cell_size()
                  ? settings.cell_size()
                  : std::clamp(std::sqrt(bounds_.size().x * bounds_.size().y) / 1500, 0.15, 0.5);
    layer_m_ = std::max(std::min(0.04, settings.max_step() / 4.0),
                        (heights_.max - heights_.min) / kMostLayers);
    const Vec2 slope = direction_at(settings.max_slope_deg() / 360.0);
    steepest_ = slope.y / slope.x;
    // A slope rises by a step in each cell.
    step_m_ = std::max<double>(settings.max_step(), cell_m_ * steepest_ + layer_m_);
  }

  Result<Walkable> bake() {
    if (layer_m_ > settings_.max_step() / 2)
      return too_large(fmt::format("it is {:g} m tall, and the limit is {:g} m at this max_step",
                                   heights_.max - heights_.min,
                                   kMostLayers * settings_.max_step() / 2));
    if (auto fault = sort_into_tiles()) return *fault;
    is_closed_ = find_closed_shells(geometry_);
    const auto solids =
        std::make_shared<Solids>(Spot{bounds_.min, heights_.min}, cell_m_, layer_m_, kTileCells);
    for (const auto& [tile, content] : tiles_) {
      if (!bake_tile(tile, content.triangles, *solids)) {
        return invalid(
            "", fmt::format("could not be baked near x {:g}, z {:g}; try another bake.cell_size",
                            box_of(tile).min.x, box_of(tile).min.y));
      }
    }
    if (ground_.empty())
      return invalid("",
                     "has no ground that can be walked; is y up, and is meters_per_tile the length "
                     "of its unit?");
    return Walkable{std::move(ground_), static_cast<float>(std::min(step_m_, 1.0)), cell_m_,
                    [solids, knee = step_m_ + 2 * layer_m_](Spot at, Vec2 outwards) {
                      return solids->top_ahead(raised(at, knee), outwards);
                    }};
  }

 private:
  struct Tile {
    std::vector<uint32_t> triangles;
    double covered = 0;
  };

  double tile_m() const { return kTileCells * cell_m_; }
  Rect box_of(Cell tile) const {
    const Vec2 min = bounds_.min + Vec2{1.0 * tile.x, 1.0 * tile.y} * tile_m();
    return Rect{min, min + Vec2{tile_m(), tile_m()}}.grown(kBorderCells * cell_m_);
  }

  MaybeFault sort_into_tiles() {
    Fault too_fine =
        too_large(fmt::format("it has too much in it for cells of {:.2g} m; raise bake.cell_size, "
                              "or if its unit is not a metre, set meters_per_tile",
                              cell_m_));
    double covered = 0;
    for (uint32_t i = 0; i < geometry_.size(); ++i) {
      const Convex plan(geometry_[i].begin(), geometry_[i].end());
      const Rect reach = bounds_of(plan).grown(kBorderCells * cell_m_);
      const Cell first = cell_at((bounds_.clamp(reach.min) - bounds_.min) * (1 / tile_m()));
      const Cell last = cell_at((bounds_.clamp(reach.max) - bounds_.min) * (1 / tile_m()));
      for (Cell at = first; at.y <= last.y;
           at = at.x < last.x ? Cell{at.x + 1, at.y} : Cell{first.x, at.y + 1}) {
        const Convex part = clipped(plan, sides_of(box_of(at)));
        const double cells =
            part.empty()
                ? 0
                : (std::abs(area_of(part)) / cell_m_ + length(bounds_of(part).size())) / cell_m_;
        if ((covered += 4 + cells) > kMostCoveredCells) return too_fine;
        if (part.empty()) continue;
        Tile& tile = tiles_[at];
        tile.triangles.push_back(i);
        if ((tile.covered += cells) > kMostCoveredInATile ||
            static_cast<double>(tiles_.size()) * kTileCells * kTileCells > kMostCells)
          return too_fine;
      }
    }
    return {};
  }

  int layers_in(double metres) const { return static_cast<int>(metres / layer_m_ + 0.999); }

  bool fill(Cell tile, std::span<const uint32_t> triangles, rcHeightfield& field) {
    const auto as_recast = [](Spot at) {
      return std::array{static_cast<float>(at.x), static_cast<float>(at.z),
                        static_cast<float>(at.y)};
    };
    constexpr int kSide = kTileCells + 2 * kBorderCells;
    if (!rcCreateHeightfield(&context_, field, kSide, kSide,
                             as_recast({box_of(tile).min, heights_.min}).data(),
                             as_recast({box_of(tile).max, heights_.max + layer_m_}).data(),
                             static_cast<float>(cell_m_), static_cast<float>(layer_m_)))
      return false;
    return std::ranges::all_of(triangles, [&](uint32_t index) {
      const auto& [a, b, c] = geometry_[index];
      const Spot normal = normal_of(geometry_[index]);
      const bool is_ground = length(normal) < 1.001 * steepest_ * up_ * normal.z;
      return rcRasterizeTriangle(&context_, as_recast(a).data(), as_recast(b).data(),
                                 as_recast(c).data(), is_ground ? RC_WALKABLE_AREA : RC_NULL_AREA,
                                 field, layers_in(step_m_));
    });
  }

  /// Recast takes every solid to be hollow, and would find ground inside a crate or a tower. Such
  /// ground has nothing right over it but the inside of a lid.
  bool fill_closed_shells(Cell tile, std::vector<uint32_t> triangles, rcHeightfield& field) {
    const auto is_a_lid = [&](uint32_t index) {
      return is_closed_[index] && up_ * normal_of(geometry_[index]).z > 0;
    };
    if (std::erase_if(triangles, is_a_lid) == 0) return true;
    const auto but_lids = owned<rcFreeHeightField>(rcAllocHeightfield());
    if (!fill(tile, triangles, *but_lids)) return false;
    for (int column = 0; column < field.width * field.height; ++column) {
      const rcSpan* other = but_lids->spans[column];
      for (rcSpan* span = field.spans[column]; span && span->next; span = span->next) {
        while (other && other->smin < span->next->smin) other = other->next;
        if (other && other->smin <= span->next->smin + 1U) continue;
        span->area = RC_NULL_AREA;
        span->smax = span->next->smin;
      }
    }
    return true;
  }

  // Outlines are simplified by up to a cell, which would join the two sides of a thin wall. So the
  // ground is shrunk by a cell here, and widened again when it is a surface.
  bool bake_tile(Cell tile, const std::vector<uint32_t>& triangles, Solids& solids) {
    constexpr double kLeastIslandM2 = 1;
    constexpr float kHeightErrorM = 0.04F;
    const int step = layers_in(step_m_);
    const int headroom = layers_in(settings_.headroom());
    const auto field = owned<rcFreeHeightField>(rcAllocHeightfield());
    const auto open = owned<rcFreeCompactHeightfield>(rcAllocCompactHeightfield());
    const auto outlines = owned<rcFreeContourSet>(rcAllocContourSet());
    const auto polygons = owned<rcFreePolyMesh>(rcAllocPolyMesh());
    const auto detail = owned<rcFreePolyMeshDetail>(rcAllocPolyMeshDetail());
    if (!fill(tile, triangles, *field) || !fill_closed_shells(tile, triangles, *field))
      return false;
    solids.add(tile, *field, kBorderCells);
    rcFilterLowHangingWalkableObstacles(&context_, step, *field);
    rcFilterWalkableLowHeightSpans(&context_, headroom, *field);
    if (!rcBuildCompactHeightfield(&context_, headroom, step, *field, *open)) return false;
    if (open->spanCount == 0) return true;
    const auto island = static_cast<int>(kLeastIslandM2 / (cell_m_ * cell_m_));
    const bool is_outlined = rcErodeWalkableArea(&context_, 1, *open) &&
                             rcBuildDistanceField(&context_, *open) &&
                             rcBuildRegions(&context_, *open, kBorderCells, island, 8 * island) &&
                             rcBuildContours(&context_, *open, 1, kTileCells / 3, *outlines);
    if (!is_outlined || outlines->nconts == 0) return is_outlined;
    if (!rcBuildPolyMesh(&context_, *outlines, 6, *polygons) ||
        !rcBuildPolyMeshDetail(&context_, *polygons, *open, static_cast<float>(3 * cell_m_),
                               kHeightErrorM, *detail))
      return false;
    keep(*detail);
    return true;
  }

  void keep(const rcPolyMeshDetail& detail) {
    // Recast rounds the ground up to a layer, and then adds another.
    const double too_high_by = 1.5 * layer_m_;
    for (size_t polygon = 0; std::cmp_less(polygon, detail.nmeshes); ++polygon) {
      const unsigned* part = detail.meshes + 4 * polygon;
      for (size_t i = part[2]; i < part[2] + part[3]; ++i) {
        Triangle& triangle = ground_.emplace_back();
        for (size_t corner = 0; corner < 3; ++corner) {
          const float* xyz = detail.verts + size_t{3} * (part[0] + detail.tris[4 * i + corner]);
          triangle[corner] = {{xyz[0], xyz[2]}, xyz[1] - too_high_by};
        }
      }
    }
  }

  std::span<const Triangle> geometry_;
  const v1::Bake& settings_;
  Rect bounds_;
  HeightRange heights_{Rect::kInfinity, -Rect::kInfinity};
  double up_ = 1;
  double cell_m_ = 0;
  double layer_m_ = 0;
  double steepest_ = 0;
  double step_m_ = 0;
  std::vector<bool> is_closed_;
  std::map<Cell, Tile> tiles_;
  rcContext context_{false};
  std::vector<Triangle> ground_;
};

}  // namespace

Result<Walkable> bake(std::span<const Triangle> geometry, const v1::Bake& settings) {
  return Baker(geometry, settings).bake();
}

}  // namespace hordewire
