#include "sim/nav/node_placer.h"

#include <algorithm>
#include <array>
#include <ranges>
#include <tuple>

#include "base/portable_math.h"

namespace hordewire {
namespace {

constexpr double kComfortM = 0.2;    // Room beyond the radius that a node looks for.
constexpr double kGateSpareM = 0.7;  // Gaps with more to spare need no help.
constexpr double kGateLengthM = 1.5;
constexpr double kBluntestCornerM = 4;
constexpr double kHalfDiagonalM = 0.7072;
constexpr double kLeastElbowSine = 0.35;
constexpr int kLattice = 8;
// These bound the work for a cell, however many walls there are in it.
constexpr size_t kMostCornersInCell = 16;
constexpr int32_t kSquaresAcrossCell = 4;
constexpr size_t kMostGatesAtCorner = 8;
constexpr size_t kMostGatesAtElbow = 32;
/// A corner that stands for its neighbours on a curve is not quite the nearest to the far side.
constexpr double kCurveLeewayM = 0.02;

/// Offsets from a cell's centre to its lattice points, nearest first.
const std::vector<Vec2>& lattice() {
  static const std::vector<Vec2> points = [] {
    std::vector<Vec2> all;
    for (int y = -kLattice / 2; y < kLattice / 2; ++y) {
      for (int x = -kLattice / 2; x < kLattice / 2; ++x) {
        all.push_back({1.0 * x / kLattice, 1.0 * y / kLattice});
      }
    }
    std::ranges::stable_sort(all, {}, length_sq);
    return all;
  }();
  return points;
}

/// Returns `point`, moved to halfway between the wall nearest to it and one that faces that.
Vec2 midway_between(const std::vector<const Wall*>& walls, Vec2 point) {
  const Wall& first =
      *std::ranges::min(walls, {}, [&](const Wall* wall) { return wall->distance(point); });
  const Vec2 away = unit(point - first.nearest(point));
  double beyond = Rect::kInfinity;
  for (const Wall* wall : walls) {
    if (dot(unit(wall->nearest(point) - point), away) > 0.9)
      beyond = std::min(beyond, wall->distance(point));
  }
  return beyond < Rect::kInfinity ? point + away * ((beyond - first.distance(point)) / 2) : point;
}

}  // namespace

NodePlacer::NodePlacer(const Level& level, double radius, const Rect& area)
    : level_(level), radius_(radius) {
  // It takes in whole cells, so that the corners chosen in one do not depend on the area.
  const Rect wanted = area.grown(kGateLengthM + 2 * radius + kGateSpareM);
  const Vec2 size = wanted.size();
  std::vector<Corner> corners;
  level.walls().for_each_near(wanted.min + size * 0.5, length(size) / 2 + kBluntestCornerM + 2,
                              [&](const Wall& wall) {
                                if (!wall.blocks_movement || wall.radius > kBluntestCornerM) return;
                                for (const Vec2 end : {wall.a, wall.b}) {
                                  const Vec2 middle{cell_at(end).x + 0.5, cell_at(end).y + 0.5};
                                  if (wanted.grown(wall.radius + 0.5).contains(middle))
                                    corners.push_back({end, wall.radius});
                                }
                              });
  const auto order = [](const Corner& corner) {
    const Cell cell = cell_at(corner.point);
    return std::tuple(cell.x, cell.y, corner.point.x, corner.point.y, corner.radius);
  };
  std::ranges::sort(corners, {}, order);
  corners.erase(std::ranges::unique(corners, {}, order).begin(), corners.end());
  for (auto first = corners.begin(); first != corners.end();) {
    const auto last = std::find_if(first, corners.end(), [&](const Corner& corner) {
      return cell_at(corner.point) != cell_at(first->point);
    });
    find_gates_in_cell({std::exchange(first, last), last});
  }
}

void NodePlacer::find_gates_in_cell(std::span<const Corner> corners) {
  if (corners.size() <= kMostCornersInCell) {
    for (const Corner& corner : corners) find_gates_at(corner, {});
    return;
  }
  cluttered_corners_ += std::ssize(corners);
  std::vector<Cell> squares_done;
  for (const Corner& corner : corners) {
    const Cell square = cell_at(corner.point * kSquaresAcrossCell);
    if (std::ranges::count(squares_done, square) > 0) continue;
    squares_done.push_back(square);
    if (!is_buried(corner)) find_gates_at(corner, corners);
  }
}

// Wherever the body touched the corner, it would hold one of these smaller discs.
bool NodePlacer::is_buried(const Corner& corner) const {
  constexpr int kSides = 16;
  const double ring = corner.radius + radius_;
  const double disc = radius_ - kCurveLeewayM - ring * kTau / (2 * kSides);
  for (int side = 0; side < kSides; ++side) {
    const Vec2 point = corner.point + direction_at(1.0 * side / kSides) * ring;
    if (disc <= 0 || level_.passable(point, point, disc)) return false;
  }
  return true;
}

std::optional<NodePlacer::Gate> NodePlacer::gate_between(const Corner& corner,
                                                         const Wall& wall) const {
  const double gap = wall.distance(corner.point) - corner.radius;
  if (gap < 2 * (radius_ - kSlackM) || gap > 2 * radius_ + kGateSpareM) return {};
  const Vec2 across = unit(wall.nearest(corner.point) - corner.point);
  return Gate{corner.point + across * (corner.radius + gap / 2), left_of(across), gap};
}

void NodePlacer::find_gates_at(const Corner& corner, std::span<const Corner> others) {
  constexpr double kTouchM = 1e-6;
  const double widest = 2 * radius_ + kGateSpareM;
  std::vector<const Wall*> near;
  level_.walls().for_each_near(corner.point, corner.radius + widest, [&](const Wall& wall) {
    if (wall.blocks_movement) near.push_back(&wall);
  });
  std::vector<Gate> found;
  // Most openings are blocked by one of a few walls, so those are tried first.
  std::vector<const Wall*> blockers;
  const auto is_open = [&](const Gate& gate, double leeway) {
    const auto blocks = [&](const Wall* wall) {
      return wall->within(gate.middle, gate.gap / 2 - leeway);
    };
    if (std::ranges::any_of(blockers, blocks)) return false;
    const auto blocker = std::ranges::find_if(near, blocks);
    if (blocker != near.end()) blockers.push_back(*blocker);
    return blocker == near.end();
  };
  for (const Wall* wall : near) {
    std::optional<Gate> gate = gate_between(corner, *wall);
    if (!gate || !is_open(*gate, others.empty() ? kTouchM : kCurveLeewayM)) continue;
    if (!others.empty()) {
      const auto gap = [&](const Corner& other) {
        return wall->distance(other.point) - other.radius;
      };
      gate = gate_between(std::ranges::min(others, {}, gap), *wall);
      if (!gate || !level_.passable(gate->middle, gate->middle, gate->gap / 2 - kTouchM)) continue;
    }
    found.push_back(*gate);
  }
  // The index offers walls in an order that depends on which have come and gone.
  std::ranges::sort(found, {}, [](const Gate& gate) {
    return std::tuple(gate.gap, gate.middle.x, gate.middle.y, gate.axis.x, gate.axis.y);
  });
  found.erase(std::ranges::unique(found, {}, &Gate::middle).begin(), found.end());
  for (const Gate& gate : found | std::views::take(kMostGatesAtCorner)) {
    if (level_.ground().contains(gate.middle) && !level_.solid_at(gate.middle))
      gates_.push_back(gate);
  }
}

std::optional<Vec2> NodePlacer::clearest_point(Vec2 centre) const {
  const double wanted = radius_ + kComfortM;
  std::vector<const Wall*> near;
  level_.walls().for_each_near(centre, wanted + kHalfDiagonalM, [&](const Wall& wall) {
    if (wall.blocks_movement && wall.within(centre, wanted + kHalfDiagonalM)) near.push_back(&wall);
  });
  std::optional<Vec2> best;
  double best_clearance = std::max(radius_ - kHalfDiagonalM / kLattice, radius_ / 4);
  Capsule solid;  // A disc known to be solid, which spares most of the slow inside tests.
  for (const Vec2 offset : lattice()) {
    const Vec2 point = centre + offset;
    const auto cramps = [&](const Wall* wall) {
      return wall->within(point, best_clearance + 1e-9);
    };
    if (solid.within(point, 0) || std::ranges::any_of(near, cramps)) continue;
    double clearance = wanted;
    for (const Wall* wall : near) clearance = std::min(clearance, wall->distance(point));
    if (level_.solid_at(point)) {
      solid = {point, point, clearance + best_clearance};
      continue;
    }
    if (clearance == wanted) return point;
    best = point;
    best_clearance = clearance;
  }
  if (!best) return {};
  const Vec2 middle = midway_between(near, *best);
  if (cell_at(middle) == cell_at(centre) &&
      level_.fits(middle, std::max(best_clearance, radius_ - kSlackM)))
    return middle;
  return best_clearance >= radius_ - kSlackM ? best : std::nullopt;
}

// Where two tight passages meet, a body can turn only at the crossing of their middles.
std::optional<Vec2> NodePlacer::elbow_in(Vec2 centre) const {
  std::vector<const Gate*> near;
  for (const Gate& gate : gates_) {
    const Vec2 off = centre - gate.middle;
    if (std::abs(cross(gate.axis, off)) <= kHalfDiagonalM &&
        std::abs(dot(gate.axis, off)) <= gate.gap / 2 + kGateLengthM) {
      near.push_back(&gate);
    }
  }
  if (near.size() > kMostGatesAtElbow) {
    std::ranges::stable_sort(near, {}, &Gate::gap);
    near.resize(kMostGatesAtElbow);
  }
  std::optional<Vec2> best;
  double tightest = Rect::kInfinity;
  for (const Gate* one : near) {
    for (const Gate* other : near) {
      const double sine = cross(one->axis, other->axis);
      if (sine < kLeastElbowSine || one->gap + other->gap >= tightest) continue;
      const Vec2 crossing =
          one->middle + one->axis * (cross(other->middle - one->middle, other->axis) / sine);
      if (cell_at(crossing) != cell_at(centre) ||
          !level_.passable(one->middle, crossing, radius_ - kSlackM) ||
          !level_.passable(other->middle, crossing, radius_ - kSlackM)) {
        continue;
      }
      best = crossing;
      tightest = one->gap + other->gap;
    }
  }
  return best;
}

std::optional<Vec2> NodePlacer::align_with_gate(Vec2 centre, std::optional<Vec2> node) const {
  std::optional<Vec2> best = node;
  double best_score = Rect::kInfinity;
  for (const Gate& gate : gates_) {
    const double along = dot(centre - gate.middle, gate.axis);
    if (std::abs(along) > kGateLengthM) continue;
    const Vec2 on_axis = gate.middle + gate.axis * along;
    const double score = gate.gap + 10 * std::abs(along);
    if (score >= best_score || cell_at(on_axis) != cell_at(centre)) continue;
    if (!level_.fits(on_axis, radius_ - kSlackM)) continue;
    const bool lined_up =
        node && std::abs(cross(gate.axis, *node - gate.middle)) <= gate.gap / 2 - radius_;
    best = lined_up ? node : on_axis;
    best_score = score;
  }
  return best;
}

NodePlacer::Placing NodePlacer::place(Cell cell) const {
  const Vec2 centre{cell.x + 0.5, cell.y + 0.5};
  // A step between two such cells passes within half a diagonal of one of their centres.
  const double open = radius_ + kHalfDiagonalM;
  if (!level_.has_wall_within(centre, open)) {
    const auto node = level_.solid_at(centre) ? std::nullopt : align_with_gate(centre, centre);
    return {node, node == centre};
  }
  const std::optional<Vec2> elbow = elbow_in(centre);
  return {elbow ? elbow : align_with_gate(centre, clearest_point(centre)), false};
}

}  // namespace hordewire
