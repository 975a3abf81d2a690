#include "sim/level/floors.h"

#include <fmt/format.h>

#include "sim/level/carve.h"
#include "sim/level/floor_cutter.h"

namespace hordewire {
namespace {

/// With this weight on the way aside, a player at the very edge of a bridge is still on it.
constexpr double kAsideWeightSq = 9;
constexpr int32_t kSquaresSearched = 2;
/// A wall with no floor over it is taken to be this high.
constexpr double kEndlessWallM = 1000;

}  // namespace

Result<Floors> Floors::of(std::vector<Face> faces, double max_step, std::vector<Screen> screens) {
  if (faces.empty()) return invalid("", "covers no ground when seen from above");
  if (faces.size() > kMaxSurfaceFaces)
    return Fault{FaultCode::kLimit, "",
                 fmt::format("has too many triangles: the limit is {}", kMaxSurfaceFaces)};
  Result<FaceGrid> grid = FaceGrid::of(std::move(faces));
  if (grid) grid = carve_low_ground(std::move(*grid));
  if (!grid) return grid.fault();
  // A step of exactly the limit must count, however it was rounded.
  const double step = max_step + kCrackM;
  Result<SpanGraph> graph = find_spans(*grid, step);
  const Result<size_t> count = graph ? cut_into_floors(*graph) : graph.fault();
  Result<FloorEdges> edges = count ? find_floor_edges(*grid, *graph, *count, step) : count.fault();
  if (!edges) return edges.fault();
  Floors floors(std::move(*grid), std::move(*graph), std::move(*edges), max_step);
  double screens_m = 0;
  for (const Screen& screen : screens) screens_m += length(screen.to - screen.from);
  if (screens_m > kMaxOutlineM)
    return Fault{FaultCode::kLimit, "", fmt::format("has over {} m of walls", kMaxOutlineM)};
  screens.empty() ? floors.find_screens(std::bind_front(&Floors::guess_top_of_wall, &floors))
                  : floors.set_screens(std::move(screens));
  return floors;
}

Floors::Floors(FaceGrid grid, SpanGraph graph, FloorEdges edges, double max_step)
    : grid_(std::move(grid)),
      spans_(std::move(graph.spans)),
      span_of_patch_(std::move(graph.span_of_patch)),
      edges_(std::move(edges)),
      max_step_(max_step) {
  for (const Face& face : faces())
    heights_ = {std::min(heights_.min, face.low()), std::max(heights_.max, face.high())};
  find_nearest_squares();
  find_planes(graph.starts);
}

void Floors::find_planes(std::span<const uint32_t> span_starts) {
  constexpr size_t kMostPlanes = 4'000'000;
  planes_.resize(std::min(count() * grid_.square_count(), kMostPlanes));
  for (size_t at = 0; at < planes_.size(); ++at) {
    const size_t square = at % grid_.square_count();
    const auto is_own = [&](uint32_t span) {
      return (spans_[span].floors >> at / grid_.square_count() & 1) != 0;
    };
    const auto all = std::views::iota(span_starts[square], span_starts[square + 1]);
    if (std::ranges::count_if(all, is_own) != 1) continue;
    const uint32_t number = *std::ranges::find_if(all, is_own);
    if (const Span& span = spans_[number]; span.is_plane)
      planes_[at] = {span.plane, number, span.owner,
                     span.fills_square ? Plane::kAll : Plane::kPart};
  }
}

size_t Floors::bytes() const {
  constexpr size_t kBytesForAWall = 384;
  size_t walls = screens_.size();
  for (const std::vector<FloorEdge>& of_floor : edges_.of_floor) walls += of_floor.size();
  return 2 * grid_.bytes() + sizeof(Plane) * planes_.size() + sizeof(Span) * spans_.size() +
         kBytesForAWall * walls;
}

void Floors::find_nearest_squares() {
  nearest_square_.assign(grid_.square_count(), UINT32_MAX);
  std::vector<uint32_t> queue;
  for (uint32_t number = 0; number < grid_.square_count(); ++number) {
    if (!grid_.patches_in(grid_.square_of(number)).empty())
      queue.push_back(nearest_square_[number] = number);
  }
  for (size_t next = 0; next < queue.size(); ++next) {
    for (const Cell step : {Cell{1, 0}, Cell{0, 1}, Cell{-1, 0}, Cell{0, -1}}) {
      const uint32_t other = grid_.number_of(grid_.clamp(grid_.square_of(queue[next]) + step));
      if (nearest_square_[other] != UINT32_MAX) continue;
      nearest_square_[other] = nearest_square_[queue[next]];
      queue.push_back(other);
    }
  }
}

std::optional<Floors::Ground> Floors::on_a_face(size_t floor, Cell square, Vec2 point) const {
  std::optional<Ground> found;
  double deepest = -kCrackM;
  for (const uint32_t patch : grid_.patches_in(square)) {
    const Span& span = spans_[span_of_patch_[patch]];
    const double inset =
        (span.floors >> floor & 1) == 0 ? deepest : grid_.face_of(patch).inset(point);
    if (inset <= deepest) continue;
    found = {grid_.face_of(patch).height_at(point), span.owner, span_of_patch_[patch]};
    if ((deepest = inset) >= 0) break;
  }
  return found;
}

std::vector<Footing> Floors::all_at(Vec2 point) const {
  std::vector<Footing> found;
  for (const uint32_t patch : grid_.patches_in(grid_.square_at(point))) {
    const Face& face = grid_.face_of(patch);
    if (face.inset(point) >= 0)
      found.push_back({face.spot_at(point), spans_[span_of_patch_[patch]].owner});
  }
  std::ranges::stable_sort(found, {}, &Footing::z);
  const auto is_the_same = [](const Footing& a, const Footing& b) {
    return b.z - a.z < kLeastHeadroomM / 2;
  };
  found.erase(std::unique(found.begin(), found.end(), is_the_same), found.end());
  return found;
}

// A point on the very edge is moved in a little, so that it is on the floor however it is rounded.
Footing Floors::footing_on(uint32_t patch, Vec2 point) const {
  const Face& face = grid_.face_of(patch);
  Vec2 at = face.nearest(point);
  at = length_sq(at - point) < kCrackM * kCrackM
           ? point
           : at + clamp_length(face.centre() - at, 4 * kCrackM);
  for (const uint32_t other : grid_.patches_in(grid_.square_at(at))) {
    if (grid_.face_number_of(other) == grid_.face_number_of(patch)) patch = other;
  }
  return {face.spot_at(at), spans_[span_of_patch_[patch]].owner};
}

Footing Floors::nearest(const Location& point) const {
  const Cell own = grid_.clamp(grid_.square_at(bounds().clamp(point)));
  const Cell centre = grid_.square_of(nearest_square_[grid_.number_of(own)]);
  std::pair least{Rect::kInfinity, 0.0};
  uint32_t best = 0;
  const auto search = [&](Cell square) {
    if (kAsideWeightSq * length_sq(grid_.box_of(square).clamp(point) - point) > least.first) return;
    for (const uint32_t patch : grid_.patches_in(square)) {
      const Spot at = grid_.face_of(patch).spot_at(grid_.face_of(patch).nearest(point));
      const double aside_sq = length_sq(at - point) < kCrackM * kCrackM ? 0 : length_sq(at - point);
      const double up = point.z ? at.z - *point.z : 0;
      const std::pair cost{kAsideWeightSq * aside_sq + up * up, at.z};
      if (cost < least) best = patch;
      least = std::min(least, cost);
    }
  };
  search(centre);
  for (int32_t y = -kSquaresSearched; y <= kSquaresSearched; ++y) {
    for (int32_t x = -kSquaresSearched; x <= kSquaresSearched; ++x) {
      if (x != 0 || y != 0) search(centre + Cell{x, y});
    }
  }
  return footing_on(best, point);
}

Footing Floors::follow(Spot from, Vec2 to) const {
  constexpr double kHopM = 0.75;
  constexpr double kMostHops = 64;
  Footing reached = nearest({to, from.z});
  if (Vec2(reached) == to && std::abs(reached.z - from.z) <= max_step_) return reached;
  const auto hops = static_cast<int>(std::min(1 + length(to - from) / kHopM, kMostHops));
  reached.z = from.z;
  for (int hop = 1; hop < hops; ++hop)
    reached = nearest({from + (to - from) * (1.0 * hop / hops), reached.z});
  return nearest({to, reached.z});
}

std::optional<double> Floors::first_hit(Spot from, Spot to, bool minds_screens) const {
  constexpr double kRoundingM = 1e-9;
  const FloorEdge line{from, to};
  SegmentPart part;
  for (const HalfPlane& side : sides_of(bounds().grown(1))) part.keep(side.at(from), side.at(to));
  if (part.empty()) return {};
  const std::array<Vec2, 2> ends{line.at(part.begin), line.at(part.end)};
  double first = Rect::kInfinity;
  const auto [lowest, highest] = std::minmax(from.z, to.z);
  grid_.for_each_square(ends, 0, [&, low = lowest, high = highest](Cell square) {
    for (const uint32_t patch : grid_.patches_in(square)) {
      const Face& face = grid_.face_of(patch);
      if (face.high() < low - kRoundingM || face.low() > high + kRoundingM) continue;
      const double before = from.z - face.plane().at(from);
      const double after = to.z - face.plane().at(to);
      // A projectile whose step ends right on a face must not begin the next beyond it.
      if (before == 0 || before * after > std::abs(before) * kRoundingM) continue;
      const double share = before * after < 0 ? before / (before - after) : 1;
      if (face.inset(line.at(share)) > -kCrackM) first = std::min(first, share);
    }
  });
  const double metres = length(to - from);
  const auto meet = [&](const Wall& wall) {
    const double share = Capsule{wall.a, wall.b, kCrackM}.entry(from, unit(to - from)) / metres;
    const Screen& screen = screens_[wall.obstacle];
    if (share <= 1 && HeightRange{screen.bottom, screen.top}.contains(line.at(share).z))
      first = std::min(first, share);
    return false;
  };
  if (minds_screens && metres > 0) screen_index_.any_touches({ends[0], ends[1], kCrackM}, meet);
  return first <= 1 ? std::optional(first) : std::nullopt;
}

// A navmesh does not say what stands beyond it. It is taken to end at a ledge if the only ground
// just beyond is lower. Any other end is a wall, as high as the next floor above.
std::optional<double> Floors::guess_top_of_wall(Spot at, Vec2 outwards) const {
  bool has_lower = false;
  bool has_level = false;
  double top = at.z + kEndlessWallM;
  for (const double out : {-0.05, 0.05, 0.3, 0.7, 1.1, 1.6}) {
    for (const Footing& ground : all_at(at + outwards * out)) {
      if (ground.z > at.z + max_step_) top = std::min(top, ground.z);
      if (out < 0) continue;
      has_lower |= ground.z < at.z - max_step_;
      has_level |= ground.z >= at.z - max_step_ && ground.z < at.z + kLeastHeadroomM;
    }
  }
  return has_lower && !has_level ? std::nullopt : std::optional(top);
}

void Floors::find_screens(const WallFinder& top_of_wall) {
  constexpr double kSameTopM = 0.1;
  std::vector<Screen> screens;
  for (const FloorEdge& edge : edges_.of_surface) {
    const int parts = 1 + static_cast<int>(length(edge.to - edge.from) / grid_.square_m());
    bool goes_on = false;
    for (int part = 0; part < parts; ++part) {
      const std::optional<double> top = top_of_wall(edge.at((part + 0.5) / parts), edge.outwards());
      const Spot from = edge.at(1.0 * part / parts);
      const Spot to = edge.at((part + 1.0) / parts);
      const double bottom = std::min(from.z, to.z) - max_step_;
      if (top && goes_on && std::abs(screens.back().top - *top) < kSameTopM &&
          std::abs(screens.back().bottom - bottom) < max_step_) {
        screens.back().to = to;
      } else if (top) {
        screens.push_back({from, to, bottom, *top});
      }
      goes_on = top.has_value();
    }
  }
  set_screens(std::move(screens));
}

void Floors::set_screens(std::vector<Screen> screens) {
  screens_ = std::move(screens);
  screen_index_ = WallIndex(0);
  for (uint32_t i = 0; i < screens_.size(); ++i)
    screen_index_.insert({{screens_[i].from, screens_[i].to}, i});
}

}  // namespace hordewire
