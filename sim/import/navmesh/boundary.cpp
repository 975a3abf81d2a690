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
  std::array<float, 2> heights{};
  /// The faces on its left, less those on its right.
  int32_t faces = 0;

  static MeshEdge between(uint32_t from, double from_height, uint32_t to, double to_height,
                          int32_t faces) {
    if (to < from) return between(to, to_height, from, from_height, -faces);
    return {{from, to}, {static_cast<float>(from_height), static_cast<float>(to_height)}, faces};
  }
};

/// Every face gives its edges, turned so that it lies on their left. Those inside the floor then
/// cancel in pairs: most at once, and the rest once T-junctions have been split.
class BoundaryFinder {
 public:
  explicit BoundaryFinder(Mesh mesh) : mesh_(std::move(mesh)) {}

  Result<MeshBoundary> find() {
    if (auto fault = weld()) return *fault;
    collect_edges();
    cancel_edges();
    if (edges_.size() > kMaxObstacleEdges) return too_intricate();
    if (auto fault = split_edges()) return *fault;
    cancel_edges();
    for (const MeshEdge& edge : edges_) {
      const Border border{at(edge.ends[edge.faces > 0]), at(edge.ends[edge.faces < 0])};
      boundary_.borders.insert(boundary_.borders.end(), std::abs(edge.faces), border);
    }
    if (boundary_.borders.size() > kMaxObstacleEdges) return too_intricate();
    return std::move(boundary_);
  }

 private:
  Vec2 at(uint32_t vertex) const { return mesh_.vertices[vertex].at; }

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
    uint32_t start = 0;
    for (const uint32_t end : mesh_.face_ends) {
      const auto face = std::span(mesh_.corners).subspan(start, end - start);
      start = end;
      if (faces_seen.insert(fingerprint(face)).second) add_face(face);
    }
  }

  /// The same for a face's back, which a two-sided export adds.
  uint64_t fingerprint(std::span<const uint32_t> face) {
    uint64_t sum = 0;
    for (const uint32_t vertex : face) {
      Hasher hasher;
      hasher.add(welded(vertex));
      hasher.add(std::llround(mesh_.vertices[vertex].height / kWeldM));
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
      if (welded(from) != welded(to)) {
        edges_.push_back(MeshEdge::between(welded(from), mesh_.vertices[from].height, welded(to),
                                           mesh_.vertices[to].height, area > 0 ? 1 : -1));
      }
      from = to;
    }
  }

  void cancel_edges() {
    std::ranges::sort(edges_, {}, [](const MeshEdge& e) { return std::tie(e.ends, e.heights); });
    size_t kept = 0;
    for (size_t i = 0; i < edges_.size();) {
      MeshEdge sum = edges_[i++];
      float drop = 0;
      for (; i < edges_.size() && edges_[i].ends == sum.ends; ++i) {
        sum.faces += edges_[i].faces;
        drop = std::max({drop, std::abs(edges_[i].heights[0] - sum.heights[0]),
                         std::abs(edges_[i].heights[1] - sum.heights[1])});
      }
      if (sum.faces != 0) {
        edges_[kept++] = sum;
      } else if (drop > kMaxStepM + kWeldM) {
        boundary_.ledges.push_back({at(sum.ends[0]), at(sum.ends[1])});
      }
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
      const auto height = [&](size_t stop) {
        return edge.heights[0] + (edge.heights[1] - edge.heights[0]) * stops[stop].first;
      };
      for (size_t i = 1; i < stops.size(); ++i) {
        edges_.push_back(MeshEdge::between(stops[i - 1].second, height(i - 1), stops[i].second,
                                           height(i), edge.faces));
      }
    }
    return {};
  }

  Mesh mesh_;
  std::vector<uint32_t> joined_to_;
  std::vector<MeshEdge> edges_;
  SearchBudget budget_;
  MeshBoundary boundary_;
};

}  // namespace

Result<MeshBoundary> find_boundary(Mesh mesh) { return BoundaryFinder(std::move(mesh)).find(); }

}  // namespace hordewire
