#include "sim/import/navmesh/boundary.h"

#include <fmt/format.h>

#include <array>
#include <numeric>
#include <tuple>
#include <unordered_set>

#include "base/hash.h"
#include "base/limits.h"
#include "sim/import/common/imported_level.h"
#include "sim/import/navmesh/point_tree.h"

namespace hordewire {
namespace {

/// A hair more, so that exactly a millimetre counts however it was rounded.
constexpr double kWeldReachM = kWeldM * 1.001;

/// Bounds the time spent on a heap of points, in which every search finds them all.
class SearchBudget {
 public:
  /// Takes the steps of one search, and says whether it has run out.
  bool spend(size_t steps) { return (steps_left_ += kStepsPerSearch - int64_t(steps)) < 0; }

 private:
  static constexpr int64_t kStepsPerSearch = 64;
  int64_t steps_left_ = 32'000'000;
};

Fault too_dense(Vec2 at) {
  return {FaultCode::kLimit, "",
          fmt::format("too many vertices crowd together near x {:g}, z {:g}", at.x, at.y)};
}

/// An edge between two welded vertices, from the lower number to the higher.
struct MeshEdge {
  std::array<uint32_t, 2> ends{};
  /// The faces on its left, less those on its right.
  int32_t faces = 0;

  static MeshEdge between(uint32_t from, uint32_t to, int32_t faces) {
    return to < from ? MeshEdge{{to, from}, -faces} : MeshEdge{{from, to}, faces};
  }
};

/// Every face gives its edges, turned so that it lies on their left. Those inside the floor then
/// cancel in pairs: most at once, and the rest once T-junctions have been split.
class BoundaryFinder {
 public:
  explicit BoundaryFinder(const Mesh& mesh) : mesh_(mesh) {}

  Result<std::vector<Border>> find() {
    if (auto fault = weld()) return *fault;
    collect_edges();
    cancel_edges();
    if (edges_.size() > kMaxObstacleEdges) return too_intricate();
    if (auto fault = split_edges()) return *fault;
    cancel_edges();
    std::vector<Border> borders;
    for (const MeshEdge& edge : edges_) {
      const Border border{at(edge.ends[edge.faces > 0]), at(edge.ends[edge.faces < 0])};
      borders.insert(borders.end(), std::abs(edge.faces), border);
    }
    if (borders.size() > kMaxObstacleEdges) return too_intricate();
    return borders;
  }

 private:
  Vec2 at(uint32_t vertex) const { return mesh_.vertices[vertex]; }

  uint32_t welded(uint32_t vertex) {
    while (joined_to_[vertex] != vertex)
      vertex = joined_to_[vertex] = joined_to_[joined_to_[vertex]];
    return vertex;
  }
  void join(uint32_t a, uint32_t b) {
    const auto [first, second] = std::minmax({welded(a), welded(b)});
    joined_to_[second] = first;
  }

  PointTree tree_of(const std::vector<uint32_t>& vertices) const {
    std::vector<PointTree::Point> points;
    for (const uint32_t vertex : vertices) points.push_back({at(vertex), vertex});
    return PointTree(std::move(points));
  }

  /// Welds by distance and not by rounding, which would part two vertices on either side of a step.
  MaybeFault weld() {
    joined_to_.resize(mesh_.vertices.size());
    std::iota(joined_to_.begin(), joined_to_.end(), 0);
    std::vector<uint32_t> by_place = joined_to_;
    std::ranges::sort(by_place, {}, [&](uint32_t v) { return std::tuple(at(v).x, at(v).y); });
    std::vector<uint32_t> distinct;
    for (const uint32_t vertex : by_place) {
      const bool repeated = !distinct.empty() && at(distinct.back()) == at(vertex);
      repeated ? join(distinct.back(), vertex) : distinct.push_back(vertex);
    }
    const PointTree tree = tree_of(distinct);
    for (const uint32_t vertex : distinct) {
      const size_t steps =
          tree.for_each_in({at(vertex), at(vertex), kWeldReachM},
                           [&](const PointTree::Point& near) { join(vertex, near.id); });
      if (budget_.spend(steps)) return too_dense(at(vertex));
    }
    return {};
  }

  void collect_edges() {
    std::unordered_set<uint64_t> faces_seen;
    edges_.reserve(mesh_.corners.size());
    for (size_t i = 0; i < mesh_.face_ends.size(); ++i) {
      if (faces_seen.insert(fingerprint(mesh_.face(i))).second) add_face(mesh_.face(i));
    }
  }

  /// The same for a face's back, which a two-sided export adds.
  uint64_t fingerprint(std::span<const uint32_t> face) {
    uint64_t sum = 0;
    for (const uint32_t vertex : face) {
      Hasher hasher;
      hasher.add(welded(vertex));
      sum += hasher.digest();
    }
    return sum;
  }

  void add_face(std::span<const uint32_t> face) {
    const Vec2 origin = at(welded(face[0]));
    double area = 0;
    for (size_t i = 2; i < face.size(); ++i) {
      area += cross(at(welded(face[i - 1])) - origin, at(welded(face[i])) - origin);
    }
    if (area == 0) return;
    uint32_t from = face.back();
    for (const uint32_t to : face) {
      if (welded(from) != welded(to))
        edges_.push_back(MeshEdge::between(welded(from), welded(to), area > 0 ? 1 : -1));
      from = to;
    }
  }

  void cancel_edges() {
    std::ranges::sort(edges_, {}, &MeshEdge::ends);
    size_t kept = 0;
    for (size_t i = 0; i < edges_.size();) {
      MeshEdge sum = edges_[i++];
      for (; i < edges_.size() && edges_[i].ends == sum.ends; ++i) sum.faces += edges_[i].faces;
      if (sum.faces != 0) edges_[kept++] = sum;
    }
    edges_.resize(kept);
  }

  /// Splits each edge at the ends of others that lie on it.
  MaybeFault split_edges() {
    std::vector<uint32_t> ends;
    for (const MeshEdge& edge : edges_) ends.insert(ends.end(), edge.ends.begin(), edge.ends.end());
    std::ranges::sort(ends);
    ends.erase(std::unique(ends.begin(), ends.end()), ends.end());
    const PointTree tree = tree_of(ends);

    std::vector<std::pair<double, uint32_t>> stops;  // The share of the way, and the vertex.
    size_t pieces = 0;
    for (const MeshEdge& edge : std::exchange(edges_, {})) {
      const Capsule line{at(edge.ends[0]), at(edge.ends[1]), kWeldReachM};
      stops = {{0, edge.ends[0]}, {1, edge.ends[1]}};
      const size_t steps = tree.for_each_in(line, [&](const PointTree::Point& point) {
        const double share = dot(point.at - line.a, line.b - line.a) / length_sq(line.b - line.a);
        if (0 < share && share < 1) stops.emplace_back(share, point.id);
      });
      if (budget_.spend(steps)) return too_dense(line.a);
      if ((pieces += (stops.size() - 1) * std::abs(edge.faces)) > kMaxFileValues) {
        return too_intricate();
      }
      std::ranges::sort(stops);
      for (size_t i = 1; i < stops.size(); ++i)
        edges_.push_back(MeshEdge::between(stops[i - 1].second, stops[i].second, edge.faces));
    }
    return {};
  }

  const Mesh& mesh_;
  std::vector<uint32_t> joined_to_;
  std::vector<MeshEdge> edges_;
  SearchBudget budget_;
};

}  // namespace

Result<std::vector<Border>> find_boundary(const Mesh& mesh) { return BoundaryFinder(mesh).find(); }

}  // namespace hordewire
