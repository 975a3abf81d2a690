#include "tests/support/detour_mesh.h"

#include <DetourNavMeshBuilder.h>
#include <Recast.h>

#include <cstring>
#include <numeric>
#include <utility>

#include "base/hash.h"
#include "sim/import/navmesh/gltf_file.h"
#include "sim/import/navmesh/obj_file.h"
#include "tests/support/files.h"

namespace hordewire {
namespace {

constexpr float kCellM = 0.15F;
constexpr float kLayerM = 0.1F;
constexpr int kHeadroomLayers = 18;
constexpr int kClimbLayers = 4;
constexpr int kRadiusCells = 3;

uint64_t random_draws = 0;

void need(bool done) {
  if (!done) throw std::runtime_error("Detour's navmesh could not be made");
}

template <class T>
void append_raw(std::string& out, const T& value) {
  out.append(reinterpret_cast<const char*>(&value), sizeof value);
}

/// x, height and y of each corner of each triangle.
std::vector<float> corners_in(const std::string& path) {
  const Result<Mesh> mesh =
      path.ends_with(".obj") ? read_obj_file(path, 1) : read_gltf_file(path, 1);
  const Result<std::vector<Triangle>> triangles = mesh ? triangles_of(*mesh) : mesh.fault();
  need(static_cast<bool>(triangles));
  std::vector<float> corners;
  for (const Triangle& triangle : *triangles) {
    for (const Spot& corner : triangle)
      std::ranges::copy(DetourMesh::to_detour(corner), std::back_inserter(corners));
  }
  return corners;
}

void find_ground(const std::vector<float>& corners, rcContext& context,
                 rcCompactHeightfield& open) {
  const int count = static_cast<int>(corners.size() / 3);
  std::array<float, 3> min{};
  std::array<float, 3> max{};
  rcCalcBounds(corners.data(), count, min.data(), max.data());
  int width = 0;
  int depth = 0;
  rcCalcGridSize(min.data(), max.data(), kCellM, &width, &depth);
  std::vector<int> indices(count);
  std::iota(indices.begin(), indices.end(), 0);
  std::vector<uint8_t> areas(count / 3);
  rcMarkWalkableTriangles(&context, 45, corners.data(), count, indices.data(), count / 3,
                          areas.data());
  const std::shared_ptr<rcHeightfield> field(rcAllocHeightfield(), rcFreeHeightField);
  need(rcCreateHeightfield(&context, *field, width, depth, min.data(), max.data(), kCellM,
                           kLayerM) &&
       rcRasterizeTriangles(&context, corners.data(), areas.data(), count / 3, *field,
                            kClimbLayers));
  rcFilterLowHangingWalkableObstacles(&context, kClimbLayers, *field);
  rcFilterLedgeSpans(&context, kHeadroomLayers, kClimbLayers, *field);
  rcFilterWalkableLowHeightSpans(&context, kHeadroomLayers, *field);
  need(rcBuildCompactHeightfield(&context, kHeadroomLayers, kClimbLayers, *field, open) &&
       rcErodeWalkableArea(&context, kRadiusCells, open));
}

}  // namespace

DetourMesh::DetourMesh(const std::string& path, const Extras& extras) {
  path.ends_with(".bin") ? read_set(read_file(path)) : bake(path, extras);
  need(dtStatusSucceed(query_->init(mesh_.get(), 16'384)));
  random_draws = 0;
}

void DetourMesh::bake(const std::string& path, const Extras& extras) {
  rcContext context(false);
  const std::shared_ptr<rcCompactHeightfield> open(rcAllocCompactHeightfield(),
                                                   rcFreeCompactHeightfield);
  const std::shared_ptr<rcContourSet> outlines(rcAllocContourSet(), rcFreeContourSet);
  const std::shared_ptr<rcPolyMesh> polygons(rcAllocPolyMesh(), rcFreePolyMesh);
  const std::shared_ptr<rcPolyMeshDetail> detail(rcAllocPolyMeshDetail(), rcFreePolyMeshDetail);
  find_ground(corners_in(path), context, *open);
  if (!extras.marked.empty())
    rcMarkBoxArea(&context, to_detour({extras.marked.min, -1}).data(),
                  to_detour({extras.marked.max, 1}).data(), 5, *open);
  need(rcBuildDistanceField(&context, *open) && rcBuildRegions(&context, *open, 0, 256, 1600) &&
       rcBuildContours(&context, *open, 1.3F, 80, *outlines) &&
       rcBuildPolyMesh(&context, *outlines, 6, *polygons) &&
       rcBuildPolyMeshDetail(&context, *polygons, *open, 6 * kCellM, kLayerM, *detail));

  std::vector<float> ends;
  for (const auto& link : extras.links) {
    for (const Spot& end : link) std::ranges::copy(to_detour(end), std::back_inserter(ends));
  }
  const std::vector<uint16_t> flags(polygons->npolys + extras.links.size(), 1);
  const std::vector<uint8_t> zeros(extras.links.size());
  const std::vector<float> radii(extras.links.size(), 1);
  dtNavMeshCreateParams params{};
  params.verts = polygons->verts;
  params.vertCount = polygons->nverts;
  params.polys = polygons->polys;
  params.polyAreas = polygons->areas;
  params.polyFlags = params.offMeshConFlags = flags.data();
  params.polyCount = polygons->npolys;
  params.nvp = polygons->nvp;
  params.detailMeshes = detail->meshes;
  params.detailVerts = detail->verts;
  params.detailVertsCount = detail->nverts;
  params.detailTris = detail->tris;
  params.detailTriCount = detail->ntris;
  params.offMeshConVerts = ends.data();
  params.offMeshConRad = radii.data();
  params.offMeshConAreas = params.offMeshConDir = zeros.data();
  params.offMeshConCount = static_cast<int>(extras.links.size());
  std::ranges::copy(polygons->bmin, params.bmin);
  std::ranges::copy(polygons->bmax, params.bmax);
  params.walkableHeight = kHeadroomLayers * kLayerM;
  params.walkableRadius = kRadiusCells * kCellM;
  params.walkableClimb = kClimbLayers * kLayerM;
  params.cs = kCellM;
  params.ch = kLayerM;
  params.buildBvTree = true;
  unsigned char* data = nullptr;
  int size = 0;
  need(dtCreateNavMeshData(&params, &data, &size) &&
       dtStatusSucceed(mesh_->init(data, size, DT_TILE_FREE_DATA)));
}

// Debian's Detour has references of 32 bits, so the links of a set with 64 are cut down to size.
void DetourMesh::read_set(const std::string& bytes) {
  dtNavMeshParams params{};
  std::memcpy(&params, &bytes.at(12), sizeof params);
  params.maxTiles = 1024;
  params.maxPolys = 4096;
  need(dtStatusSucceed(mesh_->init(&params)));
  for (size_t at = bytes.find("VAND"); at != std::string::npos; at = bytes.find("VAND", at + 4)) {
    dtMeshHeader h{};
    std::memcpy(&h, &bytes[at], sizeof h);
    const size_t before_links = sizeof h + size_t{12} * h.vertCount + sizeof(dtPoly) * h.polyCount;
    const size_t after_links = sizeof(dtPolyDetail) * h.detailMeshCount +
                               size_t{12} * h.detailVertCount + size_t{4} * h.detailTriCount +
                               sizeof(dtBVNode) * h.bvNodeCount +
                               sizeof(dtOffMeshConnection) * h.offMeshConCount;
    const size_t size = before_links + sizeof(dtLink) * h.maxLinkCount + after_links;
    const bool is_narrow = std::memcmp(&bytes[at - 4], &size, 4) == 0;
    std::string tile = bytes.substr(at, size + size_t{4} * h.maxLinkCount);
    tile.erase(before_links, is_narrow ? 0 : 4 * h.maxLinkCount);
    auto* data = static_cast<unsigned char*>(dtAlloc(size, DT_ALLOC_PERM));
    std::memcpy(data, tile.data(), size);
    need(dtStatusSucceed(
        mesh_->addTile(data, static_cast<int>(size), DT_TILE_FREE_DATA, 0, nullptr)));
  }
}

std::string DetourMesh::as_a_set() const {
  const dtNavMesh& mesh = *mesh_;
  std::string tiles;
  int32_t count = 0;
  for (int i = 0; i < mesh.getMaxTiles(); ++i) {
    const dtMeshTile* tile = mesh.getTile(i);
    if (!tile->header) continue;
    ++count;
    append_raw(tiles, mesh.getTileRef(tile));
    append_raw(tiles, tile->dataSize);
    tiles.append(reinterpret_cast<const char*>(tile->data), tile->dataSize);
  }
  std::string head = "TESM";
  append_raw(head, std::array{1, count});
  append_raw(head, *mesh.getParams());
  return head + tiles;
}

Spot DetourMesh::random_point() const {
  dtPolyRef polygon = 0;
  std::array<float, 3> xyz{};
  const auto draw = [] { return static_cast<float>(noise(7, ++random_draws, 0) * 0.999); };
  // Far from the origin, Detour sometimes fails to find the height of its own point.
  for (int tries = 0;
       dtStatusFailed(query_->findRandomPoint(&filter_, draw, &polygon, xyz.data()));)
    need(++tries < 100);
  return from_detour(xyz.data());
}

dtPolyRef DetourMesh::polygon_at(Spot point) const {
  constexpr std::array kReach{1.F, 1.F, 1.F};
  dtPolyRef polygon = 0;
  query_->findNearestPoly(to_detour(point).data(), kReach.data(), &filter_, &polygon, nullptr);
  return polygon;
}

std::vector<Spot> DetourMesh::path(Spot from, Spot to) const {
  constexpr int kMost = 2048;
  std::vector<dtPolyRef> polygons(kMost);
  std::vector<float> corners(size_t{3} * kMost);
  int count = 0;
  query_->findPath(polygon_at(from), polygon_at(to), to_detour(from).data(), to_detour(to).data(),
                   &filter_, polygons.data(), &count, kMost);
  if (count == 0 || polygons[count - 1] != polygon_at(to)) return {};
  query_->findStraightPath(to_detour(from).data(), to_detour(to).data(), polygons.data(), count,
                           corners.data(), nullptr, nullptr, &count, kMost);
  std::vector<Spot> points;
  for (size_t i = 0; std::cmp_less(i, count); ++i) points.push_back(from_detour(&corners[3 * i]));
  return points;
}

}  // namespace hordewire
