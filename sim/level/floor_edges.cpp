#include "sim/level/floor_edges.h"

#include <bit>

#include "sim/level/edge_chains.h"

namespace hordewire {
namespace {

constexpr double kShortestEdgeM = 0.001;
constexpr double kTruestHeightM = 0.05;

class EdgeFinder {
 public:
  EdgeFinder(const FaceGrid& grid, const SpanGraph& graph, size_t floors, double max_step)
      : grid_(grid), graph_(graph), max_step_(max_step) {
    edges_.of_floor.resize(floors);
  }

  Result<FloorEdges> find() {
    for (size_t number = 0; number < grid_.square_count(); ++number) {
      const Cell square = grid_.square_of(number);
      for (const uint32_t patch : grid_.patches_in(square)) {
        const Face& face = grid_.face_of(patch);
        const Convex polygon = grid_.polygon_of(face, square);
        Vec2 from = polygon.back();
        for (const Vec2 to : polygon)
          add_side({face.spot_at(std::exchange(from, to)), face.spot_at(to)}, floors_of(patch));
      }
      if (count_ > kMaxObstacleEdges) return too_many_faces(grid_.box_of(square).min);
    }
    edges_.of_surface = straightened(std::move(edges_.of_surface), kCrackM / 4, kTruestHeightM);
    for (std::vector<FloorEdge>& edges : edges_.of_floor) edges = as_walls(std::move(edges));
    return std::move(edges_);
  }

 private:
  /// A part of a side with ground beyond it, and the floors that have that ground.
  struct Cover {
    SegmentPart part;
    uint64_t floors = 0;
  };

  uint64_t floors_of(uint32_t patch) const {
    return graph_.spans[graph_.span_of_patch[patch]].floors;
  }

  void find_covers(const FloorEdge& side) {
    const Vec2 shift = side.outwards() * kCrackM;
    const std::array<Vec2, 2> probe{side.from + shift, side.to + shift};
    const auto keep = [&](SegmentPart& part, const auto& sides) {
      for (const HalfPlane& inside : sides)
        part.keep(inside.at(probe[0]) + kCrackM / 2, inside.at(probe[1]) + kCrackM / 2);
    };
    const Rect reach = bounds_of(probe).grown(kCrackM);
    covers_.clear();
    grid_.for_each_square(probe, 0, [&](Cell square) {
      SegmentPart in_square;
      keep(in_square, sides_of(grid_.box_of(square)));
      for (const uint32_t patch : grid_.patches_in(square)) {
        const Face& face = grid_.face_of(patch);
        if (!reach.overlaps(bounds_of(face.corners()))) continue;
        SegmentPart part = in_square;
        keep(part, face.sides());
        if (part.empty()) continue;
        keep(part, sides_of(bounds_of(face.corners())));
        const double rise_at_start = face.plane().at(side.from) - side.from.z;
        const double rise_at_end = face.plane().at(side.to) - side.to.z;
        part.keep(max_step_ - rise_at_start, max_step_ - rise_at_end);
        part.keep(max_step_ + rise_at_start, max_step_ + rise_at_end);
        if (!part.empty()) covers_.push_back({part, floors_of(patch)});
      }
    });
  }

  void add_side(const FloorEdge& side, uint64_t floors) {
    const double metres = length(side.to - side.from);
    if (metres < kShortestEdgeM) return;
    find_covers(side);
    stops_ = {0, 1};
    for (const Cover& cover : covers_)
      stops_.insert(stops_.end(), {cover.part.begin, cover.part.end});
    std::ranges::sort(stops_);
    for (size_t i = 1; i < stops_.size(); ++i) {
      if ((stops_[i] - stops_[i - 1]) * metres < kShortestEdgeM) continue;
      uint64_t beyond = 0;
      for (const Cover& cover : covers_)
        beyond |=
            cover.part.begin <= stops_[i - 1] && stops_[i] <= cover.part.end ? cover.floors : 0;
      const FloorEdge edge{side.at(stops_[i - 1]), side.at(stops_[i]), beyond != 0};
      if (beyond == 0) edges_.of_surface.push_back(edge);
      for (uint64_t ending = floors & ~beyond; ending != 0; ending &= ending - 1, ++count_)
        edges_.of_floor[std::countr_zero(ending)].push_back(edge);
    }
  }

  const FaceGrid& grid_;
  const SpanGraph& graph_;
  double max_step_;
  FloorEdges edges_;
  size_t count_ = 0;
  std::vector<Cover> covers_;
  std::vector<double> stops_;
};

}  // namespace

Result<FloorEdges> find_floor_edges(const FaceGrid& grid, const SpanGraph& graph, size_t floors,
                                    double max_step) {
  return EdgeFinder(grid, graph, floors, max_step).find();
}

}  // namespace hordewire
