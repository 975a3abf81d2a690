#include "sim/import/navmesh/detour_file.h"

#include <DetourNavMesh.h>
#include <fmt/format.h>

#include <cstring>

#include "base/limits.h"

namespace hordewire {
namespace {

// Detour writes its tags as little-endian numbers, so they read backwards.
constexpr std::string_view kSetTag = "TESM";
constexpr std::string_view kTileTag = "VAND";
/// recast4j numbers its own versions from here, and from the second on, a set has one more field.
constexpr int32_t kJavaVersion = 0x8801;

struct SetHeader {
  std::array<char, 4> tag;
  int32_t version;
  int32_t tiles;
  dtNavMeshParams params;
};

/// Requires bytes that hold the item.
template <class T>
T item_of(std::string_view bytes, size_t index = 0) {
  T item;
  std::memcpy(static_cast<void*>(&item), bytes.data() + index * sizeof(T), sizeof(T));
  return item;
}

Fault damaged(std::string_view how) { return invalid("", fmt::format("is damaged: {}", how)); }

class TileReader {
 public:
  TileReader(std::string_view bytes, double meters_per_unit, DetourSet& out)
      : rest_(bytes), scale_(meters_per_unit), out_(out) {}

  MaybeFault read() {
    if (auto fault = find_sections()) return fault;
    if (!(header_.walkableRadius >= 0 && header_.walkableClimb >= 0))
      return damaged("its agent has no size");
    out_.agent_radius = header_.walkableRadius * scale_;
    out_.agent_climb = header_.walkableClimb * scale_;
    first_vertex_ = static_cast<uint32_t>(out_.detail.vertices.size());
    for (const std::string_view points : {vertices_, detail_vertices_}) {
      for (size_t i = 0; i < points.size() / sizeof(Point); ++i) {
        const auto [x, y, z] = item_of<Point>(points, i);
        if (auto fault = out_.detail.add_vertex(x * scale_, y * scale_, z * scale_)) return fault;
      }
    }
    for (int i = 0; i < header_.polyCount; ++i) {
      if (auto fault = read_polygon(i)) return fault;
    }
    for (int i = 0; i < header_.offMeshConCount; ++i) {
      if (auto fault = read_connection(item_of<dtOffMeshConnection>(connections_, i))) return fault;
    }
    return {};
  }

 private:
  using Point = std::array<float, 3>;
  using DetailTriangle = std::array<uint8_t, 4>;

  std::string_view take(int count, size_t each) {
    const std::string_view taken = rest_.substr(0, count * each);
    rest_.remove_prefix(taken.size());
    return taken;
  }

  MaybeFault find_sections() {
    if (rest_.size() < sizeof(dtMeshHeader) || !rest_.starts_with(kTileTag))
      return damaged("it has no header");
    const dtMeshHeader& h = header_ = item_of<dtMeshHeader>(take(1, sizeof(dtMeshHeader)));
    if (h.version != DT_NAVMESH_VERSION)
      return invalid(
          "",
          fmt::format("has version {:#x}, and only Detour's own {} is read; save it as C++ would",
                      h.version, DT_NAVMESH_VERSION));
    if (std::min({h.vertCount, h.polyCount, h.maxLinkCount, h.detailMeshCount, h.detailVertCount,
                  h.detailTriCount, h.bvNodeCount, h.offMeshConCount}) < 0)
      return damaged("it has a count below 0");
    const size_t but_links =
        sizeof(Point) * (size_t{0} + h.vertCount + h.detailVertCount) +
        sizeof(dtPoly) * h.polyCount + sizeof(dtPolyDetail) * h.detailMeshCount +
        sizeof(DetailTriangle) * h.detailTriCount + sizeof(dtBVNode) * h.bvNodeCount +
        sizeof(dtOffMeshConnection) * h.offMeshConCount;
    // A link's size goes by whether Detour was built with references of 32 bits or of 64.
    const size_t link_bytes = rest_.size() == but_links + size_t{12} * h.maxLinkCount ? 12 : 16;
    if (rest_.size() != but_links + link_bytes * h.maxLinkCount)
      return damaged("its counts do not add up to its size");
    vertices_ = take(h.vertCount, sizeof(Point));
    polygons_ = take(h.polyCount, sizeof(dtPoly));
    take(h.maxLinkCount, link_bytes);
    details_ = take(h.detailMeshCount, sizeof(dtPolyDetail));
    detail_vertices_ = take(h.detailVertCount, sizeof(Point));
    detail_triangles_ = take(h.detailTriCount, sizeof(DetailTriangle));
    take(h.bvNodeCount, sizeof(dtBVNode));
    connections_ = rest_;
    return {};
  }

  MaybeFault read_polygon(int index) {
    const auto polygon = item_of<dtPoly>(polygons_, index);
    if (polygon.getType() == DT_POLYTYPE_OFFMESH_CONNECTION) return {};
    const auto in_polygon = [&](std::string_view how) {
      return damaged(fmt::format("polygon {} {}", index, how));
    };
    if (polygon.vertCount < 3 || polygon.vertCount > DT_VERTS_PER_POLYGON)
      return in_polygon(fmt::format("has {} corners", polygon.vertCount));
    DetourSet::Polygon kept{polygon.getArea()};
    for (int i = 0; i < polygon.vertCount; ++i) {
      if (polygon.verts[i] >= header_.vertCount)
        return in_polygon("names a vertex that is not there");
      kept.corners.push_back(out_.detail.vertices[first_vertex_ + polygon.verts[i]]);
      kept.open_edges |= (polygon.neis[i] == 0 ? 1 : 0) << i;
    }
    // Recast's demo gives plain ground the first area, and Recast itself the last.
    if (kept.area != 0 && kept.area != DT_MAX_AREAS - 1) out_.marked.push_back(std::move(kept));
    if (out_.marked.size() > kMaxObstacles)
      return Fault{FaultCode::kLimit, "",
                   fmt::format("has over {} polygons with an area type", kMaxObstacles)};

    if (index >= header_.detailMeshCount) return in_polygon("has no detail");
    const auto detail = item_of<dtPolyDetail>(details_, index);
    if (int64_t{detail.triBase} + detail.triCount > header_.detailTriCount ||
        int64_t{detail.vertBase} + detail.vertCount > header_.detailVertCount)
      return in_polygon("has detail that is not there");
    for (uint32_t i = detail.triBase; i < detail.triBase + detail.triCount; ++i) {
      const auto triangle = item_of<DetailTriangle>(detail_triangles_, i);
      for (const uint8_t corner : std::span(triangle).first(3)) {
        if (corner >= polygon.vertCount + detail.vertCount)
          return in_polygon("has detail with a vertex that is not there");
        out_.detail.corners.push_back(first_vertex_ + (corner < polygon.vertCount
                                                           ? polygon.verts[corner]
                                                           : header_.vertCount + detail.vertBase +
                                                                 corner - polygon.vertCount));
      }
      out_.detail.end_face();
    }
    return out_.detail.check_size();
  }

  MaybeFault read_connection(const dtOffMeshConnection& in) {
    Mesh ends;
    for (const float* xyz : {in.pos, in.pos + 3}) {
      if (auto fault = ends.add_vertex(xyz[0] * scale_, xyz[1] * scale_, xyz[2] * scale_))
        return fault;
    }
    if (!(in.rad >= 0)) return damaged("an off-mesh link has no radius");
    out_.connections.push_back({ends.vertices[0], ends.vertices[1], in.rad * scale_,
                                (in.flags & DT_OFFMESH_CON_BIDIR) != 0});
    if (out_.connections.size() <= kMaxLinkLanes) return {};
    return Fault{FaultCode::kLimit, "", fmt::format("has over {} off-mesh links", kMaxLinkLanes)};
  }

  std::string_view rest_;
  double scale_;
  DetourSet& out_;
  dtMeshHeader header_{};
  uint32_t first_vertex_ = 0;
  std::string_view vertices_;
  std::string_view polygons_;
  std::string_view details_;
  std::string_view detail_vertices_;
  std::string_view detail_triangles_;
  std::string_view connections_;
};

/// A tile's size follows its reference, which has 32 bits or 64, and may be padded.
std::optional<std::string_view> take_tile(std::string_view& rest) {
  for (const auto& [size_at, data_at] : {std::pair<size_t, size_t>{4, 8}, {8, 12}, {8, 16}}) {
    if (rest.size() < data_at || !rest.substr(data_at).starts_with(kTileTag)) continue;
    const auto size = item_of<uint32_t>(rest.substr(size_at));
    if (size > rest.size() - data_at) break;
    return std::exchange(rest, rest.substr(data_at + size)).substr(data_at, size);
  }
  return {};
}

}  // namespace

Result<DetourSet> read_detour_set(std::string_view bytes, double meters_per_unit) {
  if (bytes.starts_with("MSET"))
    return invalid("", "is a big-endian Detour set; save it little-endian, as C++ would");
  if (bytes.starts_with("TEST"))
    return invalid("", "is a Detour tile cache; save the navmesh that is built from it");
  if (!bytes.starts_with(kSetTag))
    return invalid("", "is no Detour navmesh set, as Recast's demo saves one");
  if (bytes.size() < sizeof(SetHeader) + sizeof(int32_t))
    return damaged("it ends before its first tile");
  const auto header = item_of<SetHeader>(bytes);
  if (header.version != 1 && header.version != kJavaVersion && header.version != kJavaVersion + 1)
    return invalid(
        "", fmt::format("is a Detour set of version {:#x}, which is not read", header.version));
  bytes.remove_prefix(sizeof(SetHeader) + (header.version > kJavaVersion ? sizeof(int32_t) : 0));
  DetourSet set;
  for (int32_t i = 0; i < header.tiles; ++i) {
    const std::optional<std::string_view> tile = take_tile(bytes);
    MaybeFault fault = tile ? TileReader(*tile, meters_per_unit, set).read()
                            : damaged("it is missing, or cut short");
    if (!fault) continue;
    fault->message = fmt::format("tile {} of {}: {}", i + 1, header.tiles, fault->message);
    return *fault;
  }
  if (set.detail.face_ends.empty()) return invalid("", "has no polygons");
  return set;
}

}  // namespace hordewire
