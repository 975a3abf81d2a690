#include "sim/level/shape.h"

#include <array>
#include <tuple>

#include "base/portable_math.h"

namespace hordewire {
namespace {

constexpr size_t kEdgesPerBand = 8;
constexpr double kMinBandM = 1;

auto ordered(Vec2 point) { return std::tuple(point.x, point.y); }

}  // namespace

std::vector<Vec2> box_corners(Vec2 center, Vec2 size, double turns) {
  const Vec2 axis = direction_at(turns);
  const auto corner = [&](double x, double y) {
    return center + rotate({x * size.x / 2, y * size.y / 2}, axis);
  };
  return {corner(-1, -1), corner(1, -1), corner(1, 1), corner(-1, 1)};
}

Shape Shape::box(Vec2 center, Vec2 size, double turns) {
  return polygon(std::array{box_corners(center, size, turns)});
}

Shape Shape::circle(Vec2 center, double radius) { return {{{center, center, radius}}, false}; }

Shape Shape::wall(std::span<const Vec2> points, double thickness) {
  std::vector<Capsule> edges;
  for (size_t i = 1; i < points.size(); ++i) {
    edges.push_back({points[i - 1], points[i], thickness / 2});
  }
  return {std::move(edges), false};
}

Shape Shape::polygon(std::span<const std::vector<Vec2>> rings) {
  std::vector<Capsule> edges;
  for (const std::vector<Vec2>& ring : rings) {
    for (size_t i = 0; i < ring.size(); ++i) {
      const Vec2 next = ring[(i + 1) % ring.size()];
      edges.push_back({std::ranges::min(ring[i], next, {}, ordered),
                       std::ranges::max(ring[i], next, {}, ordered)});
    }
  }
  std::ranges::sort(
      edges, {}, [](const Capsule& edge) { return std::tuple(ordered(edge.a), ordered(edge.b)); });
  return {std::move(edges), true};
}

Shape::Shape(std::vector<Capsule> edges, bool filled) : edges_(std::move(edges)), filled_(filled) {
  for (const Capsule& edge : edges_) {
    bounds_.add(edge.bounds());
    outline_m_ += length(edge.b - edge.a) + kTau * edge.radius;
  }
  // Fewer bands where edges are tall, or a comb would list every edge in every band.
  const double height = std::max(bounds_.size().y, kMinBandM);
  const auto count = static_cast<double>(edges_.size());
  const double most = std::min(height / kMinBandM, 16 * count * height / (outline_m_ + 1));
  bands_.resize(1 + std::min(edges_.size() / kEdgesPerBand, static_cast<size_t>(most)));
  for (uint32_t i = 0; i < edges_.size(); ++i) {
    const Rect box = edges_[i].bounds();
    for (size_t band = band_at(box.min.y); band <= band_at(box.max.y); ++band) {
      bands_[band].push_back(i);
    }
  }
}

size_t Shape::band_at(double y) const {
  const double share = (y - bounds_.min.y) / (bounds_.size().y + kMinBandM);
  return static_cast<size_t>(share * static_cast<double>(bands_.size()));
}

bool Shape::contains(Vec2 point) const {
  if (!bounds_.contains(point)) return false;
  bool inside = false;
  for (const uint32_t index : bands_[band_at(point.y)]) {
    const Capsule& edge = edges_[index];
    if (!filled_) {
      if (edge.within(point, 0)) return true;
    } else if ((edge.a.y > point.y) != (edge.b.y > point.y)) {
      inside ^= (cross(edge.b - edge.a, point - edge.a) > 0) == (edge.b.y > edge.a.y);
    }
  }
  return inside;
}

Vec2 Shape::nearest(Vec2 point) const {
  return std::ranges::min(edges_, {}, [&](const Capsule& edge) { return edge.distance(point); })
      .nearest_on_surface(point);
}

std::vector<Vec2> Shape::rim(double offset, double spacing) const {
  std::vector<Vec2> points;
  const auto offer = [&](Vec2 point) {
    if (!contains(point)) points.push_back(point);
  };
  for (const Capsule& edge : edges_) {
    const double reach = edge.radius + offset;
    const Vec2 along = edge.b - edge.a;
    const int count = along == Vec2{} ? 0 : 1 + static_cast<int>(length(along) / spacing);
    for (int i = 0; i < count; ++i) {
      for (const double side : {reach, -reach})
        offer(edge.a + along * ((i + 0.5) / count) + left_of(unit(along)) * side);
    }
    // A polygon's corners are sharp, but a circle and the ends of a wall are round.
    const int round =
        filled_ || edge.radius == 0 ? 0 : 4 + static_cast<int>(kTau * reach / spacing);
    for (int i = 0; i < round; ++i) {
      const Vec2 out = direction_at(1.0 * i / round) * reach;
      if (&edge == &edges_.front() && dot(out, along) <= 0) offer(edge.a + out);
      if (&edge == &edges_.back() && dot(out, along) > 0) offer(edge.b + out);
    }
  }
  return points;
}

}  // namespace hordewire
