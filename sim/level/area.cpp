#include "sim/level/area.h"

#include <algorithm>
#include <numbers>

#include "base/hash.h"
#include "base/portable_math.h"

namespace hordewire {
namespace {

/// Points are jittered by this share of their spacing: enough to hide the pattern, and too little
/// to make bodies overlap.
constexpr double kJitter = 0.3;

}  // namespace

Area Area::box(Vec2 center, Vec2 size, double turns) {
  return {.center = center, .is_box = true, .half_size = size * 0.5, .axis = direction_at(turns)};
}

Area Area::ring(Vec2 center, double inner_radius, double outer_radius) {
  return {.center = center, .inner_radius = inner_radius, .outer_radius = outer_radius};
}

Area Area::cone(Vec2 tip, Vec2 direction, double turns, double radius) {
  return {.center = tip,
          .axis = unit(direction),
          .outer_radius = radius,
          .turns = turns,
          .side = direction_at(turns / 2)};
}

bool Area::touches(Spot point, double radius) const {
  if (!heights.holds_floor(point.z)) return false;
  const Vec2 offset = point - center;
  if (is_box) {
    const Vec2 local{dot(offset, axis), cross(axis, offset)};
    return length(local - Rect{half_size * -1, half_size}.clamp(local)) <= radius;
  }
  if (turns < 1) {
    const Vec2 folded{dot(offset, axis), std::abs(cross(axis, offset))};
    if (folded.x < side.x * length(folded))
      return Capsule{{}, side * outer_radius}.distance(folded) <= radius;
  }
  return length(offset) <= outer_radius + radius && length(offset) >= inner_radius - radius;
}

// One coordinate rises steadily and the other by the golden ratio, which is even at any count.
Vec2 Area::sample(size_t index, size_t count, uint64_t seed) const {
  const double steady = (static_cast<double>(index) + 0.5) / static_cast<double>(count);
  const double spin = static_cast<double>(index) * std::numbers::phi + noise(seed, 0, 0);
  const double golden = count == 1 ? 0.5 : spin - std::floor(spin);
  const double hole = inner_radius * inner_radius;
  const double rim = outer_radius * outer_radius;
  const double ground = is_box ? 4 * half_size.x * half_size.y : std::numbers::pi * (rim - hole);
  const double spacing = count == 1 ? 0 : std::sqrt(ground / static_cast<double>(count));
  const Vec2 jitter =
      Vec2{noise(seed, index, 1) - 0.5, noise(seed, index, 2) - 0.5} * (kJitter * spacing);
  if (is_box) {
    const Vec2 share = half_size.x >= half_size.y ? Vec2{steady, golden} : Vec2{golden, steady};
    const Vec2 local{(2 * share.x - 1) * half_size.x, (2 * share.y - 1) * half_size.y};
    return center + rotate(Rect{half_size * -1, half_size}.clamp(local + jitter), axis);
  }
  if (turns < 1) {
    return center + rotate(direction_at((golden - 0.5) * turns), axis) * std::sqrt(steady * rim);
  }
  const Vec2 offset = direction_at(spin) * std::sqrt(hole + steady * (rim - hole)) + jitter;
  return center + unit(offset) * std::clamp(length(offset), inner_radius, outer_radius);
}

std::vector<Footing> fill_area(const Area& area, size_t count, uint64_t seed,
                               const FreeGround& find_free) {
  const size_t most_samples = 12 * count + 200;
  std::vector<Footing> free;
  for (size_t samples = count; free.size() < count;) {
    free.clear();
    for (size_t i = 0; i < samples; ++i) find_free(area.sample(i, samples, seed), free);
    if (samples == most_samples) break;
    const size_t needed = samples * count / std::max<size_t>(free.size(), 1);
    samples = std::min(std::max(needed + needed / 32, 2 + samples + samples / 8), most_samples);
  }
  if (free.size() <= count) return free;
  // Thinned in the order of the samples, one of two floors could lose all its share.
  if (!std::ranges::is_sorted(free, {}, &Footing::floor))
    std::ranges::stable_sort(free, {}, &Footing::floor);
  for (size_t i = 0; i < count; ++i) free[i] = free[i * free.size() / count];
  free.resize(count);
  return free;
}

}  // namespace hordewire
