#include "sim/import/navmesh/widen.h"

#include <map>

namespace hordewire {
namespace {

constexpr double kThinnestWallM = 0.1;
constexpr double kProbeM = 0.05;

class RimMaker {
 public:
  RimMaker(const Floors& floors, double by) : floors_(floors), by_(by) {}

  std::vector<Triangle> make() {
    const std::vector<FloorEdge>& edges = floors_.edges().of_surface;
    for (const FloorEdge& edge : edges) starts_.emplace(cell_at(edge.from * (1 / kProbeM)), &edge);
    for (const FloorEdge& edge : edges) {
      add_strips(edge);
      if (const FloorEdge* next = after(edge)) add_corner(edge, *next);
    }
    return std::move(rim_);
  }

 private:
  /// The ground on the other side of a wall is widened too, so each has half of the gap.
  double width_at(Spot at, Vec2 outwards) const {
    constexpr double kLeewayM = 0.2;
    const int probes = std::min(1 + static_cast<int>((2 * by_ + kThinnestWallM) / kProbeM), 40);
    const double step = (2 * by_ + kThinnestWallM) / probes;
    for (int probe = 1; probe <= probes; ++probe) {
      for (const Footing& ground : floors_.all_at(at + outwards * (probe * step))) {
        if (std::abs(ground.z - at.z) <= floors_.max_step() + kLeewayM)
          return std::max(((probe - 1) * step - kThinnestWallM) / 2, 0.0);
      }
    }
    return by_;
  }

  static Spot moved(Spot at, Vec2 way) {
    return {Rect::around({}, kMaxCoordinateM).clamp(at + way), at.z};
  }

  void add_strips(const FloorEdge& edge) {
    const int parts = 1 + static_cast<int>(length(edge.to - edge.from) / std::max(by_, 0.4));
    std::vector<double> widths;
    for (int part = 0; part < parts; ++part)
      widths.push_back(width_at(edge.at((part + 0.5) / parts), edge.outwards()));
    for (int first = 0, last = 0; first < parts; first = last) {
      double width = widths[first];
      for (; last < parts && std::abs(widths[last] - widths[first]) < kProbeM; ++last)
        width = std::min(width, widths[last]);
      const Spot from = edge.at(1.0 * first / parts);
      const Spot to = edge.at(1.0 * last / parts);
      const Vec2 out = edge.outwards() * width;
      rim_.push_back({from, to, moved(to, out)});
      rim_.push_back({from, moved(to, out), moved(from, out)});
    }
  }

  const FloorEdge* after(const FloorEdge& edge) const {
    const FloorEdge* nearest = nullptr;
    double least = kProbeM;
    const Cell own = cell_at(edge.to * (1 / kProbeM));
    for (int32_t i = 0; i < 9; ++i) {
      for (auto [at, end] = starts_.equal_range(own + Cell{i % 3 - 1, i / 3 - 1}); at != end;
           ++at) {
        const FloorEdge& other = *at->second;
        if (&other == &edge || length(other.from - edge.to) >= least ||
            std::abs(other.from.z - edge.to.z) > floors_.max_step())
          continue;
        least = length(other.from - edge.to);
        nearest = &other;
      }
    }
    return nearest;
  }

  /// Where the ground has a corner, two strips leave a wedge between them.
  void add_corner(const FloorEdge& edge, const FloorEdge& next) {
    const Vec2 one = edge.outwards();
    const Vec2 other = next.outwards();
    const Vec2 middle = unit(one + other);
    if (cross(one, other) < -0.01 || middle == Vec2{}) return;
    const double width =
        std::min({width_at(edge.to, one), width_at(edge.to, middle), width_at(next.from, other)});
    const Spot tip = moved(edge.to, middle * width);
    if (dot(one, other) > 0.8) {
      rim_.push_back({edge.to, moved(edge.to, one * width), moved(next.from, other * width)});
    } else {
      rim_.push_back({edge.to, moved(edge.to, one * width), tip});
      rim_.push_back({edge.to, tip, moved(next.from, other * width)});
    }
    rim_.push_back({edge.to, moved(next.from, other * width), next.from});
  }

  const Floors& floors_;
  double by_;
  std::multimap<Cell, const FloorEdge*> starts_;
  std::vector<Triangle> rim_;
};

}  // namespace

std::vector<Triangle> rim_of(const Floors& floors, double by) {
  return RimMaker(floors, by).make();
}

}  // namespace hordewire
