#pragma once

// Points and vectors in columns.

#include <algorithm>

#include "base/limits.h"
#include "base/vec2.h"
#include "sim/simd/column.h"

namespace hordewire {

/// Positions are fixed-point, so that precision is the same all over the world.
inline constexpr int32_t kUnitsPerMeter = 1 << 16;
/// The limit is one short of the world's edge, so that any difference fits 32 bits.
inline constexpr int32_t kMaxUnits = static_cast<int32_t>(kMaxCoordinateM) * kUnitsPerMeter - 1;

inline int32_t to_units(double meters) {
  const double units = std::clamp<double>(meters * kUnitsPerMeter, -kMaxUnits, kMaxUnits);
  return static_cast<int32_t>(units + (units < 0 ? -0.5 : 0.5));
}
inline Vec2 get(const Columns2<int32_t>& points, size_t i) {
  return Vec2{1.0 * points.x[i], 1.0 * points.y[i]} * (1.0 / kUnitsPerMeter);
}
inline void set(Columns2<int32_t>& points, size_t i, Vec2 point) {
  points.x[i] = to_units(point.x);
  points.y[i] = to_units(point.y);
}
inline Vec2 get(const Columns2<float>& vectors, size_t i) { return {vectors.x[i], vectors.y[i]}; }
inline void set(Columns2<float>& vectors, size_t i, Vec2 vector) {
  vectors.x[i] = static_cast<float>(vector.x);
  vectors.y[i] = static_cast<float>(vector.y);
}

}  // namespace hordewire
