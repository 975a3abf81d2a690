#include "sim/import/navmesh/navmesh.h"

#include <fmt/format.h>

#include "base/limits.h"
#include "proto/schema/patch.h"
#include "sim/import/navmesh/bake.h"
#include "sim/import/navmesh/boundary.h"
#include "sim/import/navmesh/gltf_file.h"
#include "sim/import/navmesh/obj_file.h"

namespace hordewire {
namespace {

/// How far past a flat mesh the solid round it reaches.
constexpr double kSurroundM = 1;

void add_frame(const Rect& frame, std::vector<Border>& borders) {
  Vec2 from{frame.min.x, frame.max.y};
  for (const Vec2 to : {frame.min, Vec2{frame.max.x, frame.min.y}, frame.max, from}) {
    borders.push_back({std::exchange(from, to), to});
  }
}

/// Returns nothing if faces lie in one another.
Result<std::optional<ImportedLevel>> wall_in(const Mesh& mesh) {
  Result<std::vector<Border>> borders = find_boundary(mesh);
  if (!borders) return borders.fault();
  if (borders->empty())
    return invalid("", "covers no ground when seen from above; export it with y up");

  // With z as y, this is the view from above.
  ImportedLevel level{.y_down = true};
  double boundary_m = 0;
  for (const auto& [from, to] : *borders) {
    level.extent.add(from);
    boundary_m += length(to - from);
  }
  if (auto fault = check_in_world(level.extent.grown(kSurroundM))) return *fault;
  add_frame(level.extent.grown(kSurroundM), *borders);
  const auto [solids, tangle] = trace_outlines(*borders);
  if (tangle) return std::optional<ImportedLevel>();
  if (solids.size() > kMaxObstacles) return too_intricate();
  for (const Outline& solid : solids) assign(*level.add_wall().mutable_polygon(), solid);
  level.walls.summary = fmt::format("{:.6g} m of boundary round the navmesh", boundary_m);
  return std::optional(std::move(level));
}

/// What tells a navmesh from raw geometry, and which way is up.
struct MeshSurvey {
  explicit MeshSurvey(std::span<const Triangle> triangles) {
    constexpr double kSlopeOfAWall = 3;
    for (const Triangle& triangle : triangles) {
      const Spot normal = normal_of(triangle);
      facing = {facing + Vec2{std::abs(normal.x), std::abs(normal.y)} * 0.5,
                facing.z + std::abs(normal.z) / 2};
      const auto [low, high] = std::minmax({triangle[0].z, triangle[1].z, triangle[2].z});
      if (high - low >= kLeastHeadroomM && length(normal) > kSlopeOfAWall * std::abs(normal.z)) {
        walls_m2 += length(normal) / 2;
        wall = triangle[0];
      }
      for (const Spot& corner : triangle) side_view.add(Vec2{corner.y, corner.z});
    }
  }

  /// Raw geometry has walls that face every way, and a tower may well be taller than it is wide.
  bool has_z_up(double by = 1.5) const {
    const bool is_tall = side_view.size().y > side_view.size().x;
    return is_tall && facing.y > by * std::max(facing.x, facing.z);
  }
  /// Baked navmeshes have a few slivers that stand on end.
  bool is_raw() const { return walls_m2 > std::max(2.0, 0.002 * facing.z); }

  /// The area that is seen along each axis.
  Spot facing;
  Rect side_view;
  double walls_m2 = 0;
  Vec2 wall;
};

Result<ImportedLevel> import_mesh(Result<Mesh> mesh, const v1::LevelFile& settings) {
  if (!mesh) return mesh.fault();
  if (mesh->face_ends.empty()) return invalid("", "has no faces");
  const bool is_flat = std::ranges::all_of(
      mesh->corners, [&](uint32_t vertex) { return std::abs(mesh->vertices[vertex].z) <= kWeldM; });
  if (is_flat && !settings.has_bake() && settings.baked_radius() == 0) {
    Result<std::optional<ImportedLevel>> flat = wall_in(*mesh);
    if (!flat) return flat.fault();
    if (*flat) return std::move(**flat);
  }
  Result<std::vector<Triangle>> triangles = triangles_of(std::exchange(*mesh, {}));
  if (!triangles) return triangles.fault();
  const MeshSurvey survey(*triangles);
  if (survey.has_z_up())
    return invalid(
        "",
        "seems to have z up, and covers little ground when seen from above; export it with y up");
  if (settings.has_bake()) {
    if (settings.baked_radius() > 0)
      return invalid("", "is baked here, at its true size, so it takes no level.baked_radius");
    Result<Walkable> baked = bake(*triangles, with_defaults(settings.bake()));
    Result<ImportedLevel> level =
        baked ? import_walkable(std::move(*baked), settings) : baked.fault();
    if (level && survey.has_z_up(1))
      level->warn(
          "may have z up, since more of it faces along z than along y; export it with y up");
    return level;
  }
  if (survey.is_raw()) {
    return invalid("", fmt::format("has walls, as near x {:g}, z {:g}, so it is raw geometry and "
                                   "no navmesh; add bake = {{}} to a scene's [level]",
                                   survey.wall.x, survey.wall.y));
  }
  return import_walkable({.triangles = std::move(*triangles), .shrunk_by = settings.baked_radius()},
                         settings);
}

}  // namespace

Result<ImportedLevel> import_obj(const std::filesystem::path& path, const v1::LevelFile& settings) {
  return import_mesh(read_obj_file(path, settings.meters_per_tile()), settings);
}

Result<ImportedLevel> import_gltf(const std::filesystem::path& path,
                                  const v1::LevelFile& settings) {
  return import_mesh(read_gltf_file(path, settings.meters_per_tile()), settings);
}

}  // namespace hordewire
