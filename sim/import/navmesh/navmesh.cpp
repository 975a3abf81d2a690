#include "sim/import/navmesh/navmesh.h"

#include <fmt/format.h>

#include "base/limits.h"
#include "sim/import/navmesh/boundary.h"

namespace hordewire {
namespace {

/// How far past the mesh the solid round it reaches.
constexpr double kSurroundM = 1;

void add_frame(const Rect& frame, std::vector<Border>& borders) {
  Vec2 from{frame.min.x, frame.max.y};
  for (const Vec2 to : {frame.min, Vec2{frame.max.x, frame.min.y}, frame.max, from}) {
    borders.push_back({std::exchange(from, to), to});
  }
}

/// Whether more of the mesh's area faces sideways, along z, than up.
bool lies_on_its_side(const Mesh& mesh) {
  double from_above = 0;
  double from_the_side = 0;
  uint32_t begin = 0;
  for (const uint32_t end : mesh.face_ends) {
    const Mesh::Vertex& first = mesh.vertices[mesh.corners[begin]];
    for (uint32_t i = begin + 2; i < end; ++i) {
      const Mesh::Vertex& a = mesh.vertices[mesh.corners[i - 1]];
      const Mesh::Vertex& b = mesh.vertices[mesh.corners[i]];
      from_above += std::abs(cross(a.at - first.at, b.at - first.at));
      from_the_side += std::abs(cross({a.at.x - first.at.x, a.height - first.height},
                                      {b.at.x - first.at.x, b.height - first.height}));
    }
    begin = end;
  }
  return from_the_side > 2 * from_above;
}

}  // namespace

Result<ImportedLevel> import_navmesh(const std::filesystem::path& path,
                                     const v1::LevelFile& settings) {
  Result<Mesh> mesh = read_obj_file(path, settings.meters_per_tile());
  if (!mesh) return mesh.fault();
  const size_t faces = mesh->face_ends.size();
  if (faces == 0) return invalid("", "has no faces");
  if (lies_on_its_side(*mesh))
    return invalid("", "covers almost no ground when seen from above; export it with y up");
  Result<MeshBoundary> boundary = find_boundary(std::move(*mesh));
  if (!boundary) return boundary.fault();
  if (boundary->borders.empty()) {
    return invalid("", "covers no ground when seen from above; export it with y up");
  }

  // With z as y, this is the view from above.
  ImportedLevel level{.y_down = true};
  double boundary_m = 0;
  for (const auto& [from, to] : boundary->borders) {
    level.extent.add(from);
    boundary_m += length(to - from);
  }
  if (auto fault = check_in_world(level.extent.grown(kSurroundM))) return *fault;
  add_frame(level.extent.grown(kSurroundM), boundary->borders);
  const auto [solids, tangle] = trace_outlines(boundary->borders);
  if (tangle) {
    return invalid("", fmt::format("one face lies over another near x {:g}, z {:g}: stacked floors "
                                   "are not supported, so export one floor, with y up",
                                   tangle->x, tangle->y));
  }
  if (solids.size() + boundary->ledges.size() > kMaxObstacles) return too_intricate();
  for (const Outline& solid : solids) assign(*level.add_wall().mutable_polygon(), solid);
  level.walls.summary = fmt::format("{:.6g} m of boundary round the navmesh", boundary_m);

  double ledges_m = 0;
  for (const auto& [from, to] : boundary->ledges) {
    assign(*level.add_wall().mutable_wall()->mutable_points(), std::array{from, to});
    ledges_m += length(to - from);
  }
  if (ledges_m > 0) {
    level.walls.summary +=
        fmt::format(", and {:.6g} m of ledges over {} m high", ledges_m, kMaxStepM);
  }
  return level;
}

}  // namespace hordewire
