#include "sim/import/navmesh/mesh.h"

#include <fmt/format.h>

#include "base/limits.h"

namespace hordewire {
namespace {

/// The corners of a face as seen from its front, along the axis from which it looks largest.
std::vector<Vec2> flattened(const Mesh& mesh, std::span<const uint32_t> face) {
  Spot sum;
  for (size_t i = 2; i < face.size(); ++i) {
    const Spot part =
        normal_of({mesh.vertices[face[0]], mesh.vertices[face[i - 1]], mesh.vertices[face[i]]});
    sum = {sum + part, sum.z + part.z};
  }
  const double most = std::max({std::abs(sum.x), std::abs(sum.y), std::abs(sum.z)});
  std::vector<Vec2> points;
  for (const uint32_t vertex : face) {
    const Spot at = mesh.vertices[vertex];
    const Spot turned = most == std::abs(sum.z)   ? Spot{{at.y, at.x}, sum.z}
                        : most == std::abs(sum.x) ? Spot{{at.z, at.y}, sum.x}
                                                  : Spot{{at.x, at.z}, sum.y};
    points.push_back({turned.z < 0 ? -turned.x : turned.x, turned.y});
  }
  return points;
}

/// Cuts off one corner after another. Returns false if `steps_left` runs out.
bool cut_up(const Mesh& mesh, std::span<const uint32_t> face, std::vector<Triangle>& out,
            int64_t& steps_left) {
  const std::vector<Vec2> points = flattened(mesh, face);
  const size_t count = points.size();
  std::vector<size_t> next(count);
  std::vector<size_t> dents;
  for (size_t i = 0; i < count; ++i) {
    next[i] = (i + 1) % count;
    if (cross(points[i] - points[(i + count - 1) % count], points[next[i]] - points[i]) < 0)
      dents.push_back(i);
  }
  const auto is_an_ear = [&](Vec2 a, Vec2 b, Vec2 c) {
    return cross(b - a, c - b) >= 0 && std::ranges::none_of(dents, [&](size_t dent) {
             const Vec2 at = points[dent];
             return at != a && at != b && at != c && cross(b - a, at - a) >= 0 &&
                    cross(c - b, at - b) >= 0 && cross(a - c, at - c) >= 0;
           });
  };
  // A face that crosses itself may have no ear, and is cut up all the same.
  for (size_t left = count, at = 0, tried = 0; left >= 3; at = next[at]) {
    if ((steps_left -= std::ssize(dents)) < 0) return false;
    const size_t tip = next[at];
    if (++tried <= left && !is_an_ear(points[at], points[tip], points[next[tip]])) continue;
    out.push_back(
        {mesh.vertices[face[at]], mesh.vertices[face[tip]], mesh.vertices[face[next[tip]]]});
    next[at] = next[tip];
    std::erase(dents, tip);
    tried = 0;
    --left;
  }
  return true;
}

}  // namespace

MaybeFault Mesh::add_vertex(double x, double y, double z) {
  for (const double value : {x, y, z}) {
    if (std::abs(value) <= kMaxCoordinateM) continue;
    return Fault{
        FaultCode::kLimit, "",
        fmt::format("the vertex is {:g} m out; the limit is {} m", value, kMaxCoordinateM)};
  }
  vertices.push_back({{x, z}, y});
  return check_size();
}

MaybeFault Mesh::check_size(size_t more) const {
  if (more <= kMaxFileValues && vertices.size() + corners.size() + more <= kMaxFileValues)
    return {};
  return Fault{
      FaultCode::kLimit, "",
      fmt::format("too many vertices and corners of faces: the limit is {}", kMaxFileValues)};
}

Spot normal_of(const Triangle& triangle) {
  const auto& [a, b, c] = triangle;
  return {left_of(b - a) * (c.z - a.z) - left_of(c - a) * (b.z - a.z), cross(c - a, b - a)};
}

Result<std::vector<Triangle>> triangles_of(const Mesh& mesh) {
  int64_t steps_left = 400'000'000;
  std::vector<Triangle> triangles;
  triangles.reserve(mesh.corners.size() - 2 * mesh.face_ends.size());
  for (size_t i = 0; i < mesh.face_ends.size(); ++i) {
    const std::span<const uint32_t> face = mesh.face(i);
    if (face.size() == 3) {
      triangles.push_back({mesh.vertices[face[0]], mesh.vertices[face[1]], mesh.vertices[face[2]]});
    } else if (!cut_up(mesh, face, triangles, steps_left)) {
      return Fault{FaultCode::kLimit, "",
                   fmt::format("face {} has too many concave corners; export triangles", i + 1)};
    }
  }
  return triangles;
}

}  // namespace hordewire
