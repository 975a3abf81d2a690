#include "sim/level/edge_chains.h"

#include "sim/level/heights.h"
#include "sim/level/wall_index.h"

namespace hordewire {
namespace {

/// Edges overlap or part by up to about two cracks where they meet.
constexpr double kJointM = 3 * kCrackM;
/// Straightening takes a time that may grow as the square of this.
constexpr size_t kLongestChain = 512;

class Straightener {
 public:
  Straightener(std::vector<FloorEdge> edges, double aside_m, double up_m)
      : edges_(std::move(edges)),
        aside_m_(aside_m),
        up_m_(up_m),
        next_(edges_.size(), kNone),
        follows_(edges_.size()),
        is_done_(edges_.size()) {
    std::ranges::stable_sort(edges_, {}, start_of);
  }

  std::vector<FloorEdge> run() {
    // Exact joints are made first, so that no near one takes their place.
    for (const double reach : {kCrackM / 10, kJointM}) {
      for (size_t i = 0; i < edges_.size(); ++i) {
        if (next_[i] == kNone) join(i, reach);
      }
    }
    for (const bool in_loops : {false, true}) {
      for (size_t i = 0; i < edges_.size(); ++i) {
        if (!is_done_[i] && (in_loops || !follows_[i])) add_chain(i);
      }
    }
    return std::move(result_);
  }

 private:
  static constexpr size_t kNone = SIZE_MAX;

  static Cell key_of(Vec2 point) { return cell_at(point * (1 / kJointM)); }
  static Cell start_of(const FloorEdge& edge) { return key_of(edge.from); }

  void join(size_t index, double reach) {
    const FloorEdge& edge = edges_[index];
    const Cell first = key_of(edge.to - Vec2{reach, reach});
    const Cell last = key_of(edge.to + Vec2{reach, reach});
    for (int32_t x = first.x; x <= last.x; ++x) {
      for (auto at = std::ranges::lower_bound(edges_, Cell{x, first.y}, {}, start_of);
           at != edges_.end() && start_of(*at) <= Cell{x, last.y}; ++at) {
        const auto other = static_cast<size_t>(at - edges_.begin());
        if (other == index || follows_[other] || at->is_a_cut != edge.is_a_cut ||
            length(at->from - edge.to) >= reach ||
            std::abs(at->from.z - edge.to.z) > std::min(up_m_, kLeastHeadroomM / 3))
          continue;
        reach = length(at->from - edge.to);
        next_[index] = other;
      }
    }
    if (next_[index] != kNone) follows_[next_[index]] = true;
  }

  void add_chain(size_t first) {
    std::vector<Spot> points;
    for (size_t i = first; i != kNone && !is_done_[i]; i = next_[i]) {
      is_done_[i] = true;
      points.insert(points.end(), {edges_[i].from, edges_[i].to});
    }
    // What is left over at a joint is no wall.
    if (std::ranges::all_of(points,
                            [&](Vec2 point) { return length(point - points.front()) < aside_m_; }))
      return;
    for (size_t begin = 0; begin + 1 < points.size(); begin += kLongestChain)
      add_between(
          std::span(points).subspan(begin, std::min(kLongestChain + 1, points.size() - begin)),
          edges_[first].is_a_cut);
  }

  void add_between(std::span<const Spot> points, bool is_a_cut) {
    const FloorEdge chord{points.front(), points.back(), is_a_cut};
    const double metres = length(chord.to - chord.from);
    size_t furthest = 0;
    double most = 1;
    for (size_t i = 1; i + 1 < points.size(); ++i) {
      const Vec2 on_chord = Capsule{chord.from, chord.to}.nearest(points[i]);
      const double z =
          metres > 0 ? chord.at(length(on_chord - chord.from) / metres).z : chord.from.z;
      const double error =
          std::max(length(points[i] - on_chord) / aside_m_, std::abs(points[i].z - z) / up_m_);
      if (error > most) furthest = i;
      most = std::max(most, error);
    }
    if (furthest > 0) {
      add_between(points.first(furthest + 1), is_a_cut);
      add_between(points.subspan(furthest), is_a_cut);
    } else if (metres > kCrackM / 10) {
      result_.push_back(chord);
    }
  }

  std::vector<FloorEdge> edges_;
  double aside_m_;
  double up_m_;
  std::vector<size_t> next_;
  std::vector<bool> follows_;
  std::vector<bool> is_done_;
  std::vector<FloorEdge> result_;
};

/// Slivers along an edge repeat parts of it, and break its chain.
std::vector<FloorEdge> without_repeats(std::vector<FloorEdge> edges) {
  std::ranges::stable_sort(edges, std::greater(),
                           [](const FloorEdge& edge) { return length_sq(edge.to - edge.from); });
  WallIndex kept(kJointM);
  std::erase_if(edges, [&](const FloorEdge& edge) {
    bool is_a_repeat = false;
    kept.for_each_near(edge.from, kCrackM, [&](const Wall& wall) {
      is_a_repeat |=
          wall.within(edge.from, 1.5 * kCrackM) && wall.within(edge.to, 1.5 * kCrackM) &&
          (dot(wall.b - wall.a, edge.to - edge.from) > 0 || length(edge.to - edge.from) < kJointM);
    });
    if (!is_a_repeat) kept.insert({{edge.from, edge.to}});
    return is_a_repeat;
  });
  return edges;
}

}  // namespace

std::vector<FloorEdge> as_walls(std::vector<FloorEdge> edges) {
  edges = without_repeats(straightened(std::move(edges), kCrackM / 4, Rect::kInfinity));
  return straightened(std::move(edges), kWallErrorM - 2 * kCrackM, Rect::kInfinity);
}

std::vector<FloorEdge> straightened(std::vector<FloorEdge> edges, double aside_m, double up_m) {
  return Straightener(std::move(edges), aside_m, up_m).run();
}

}  // namespace hordewire
