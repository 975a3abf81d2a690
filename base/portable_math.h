#pragma once

// The C library's transcendental functions differ between machines in the last bit, which would
// part the state hashes. These use only operations that IEEE 754 defines exactly.

#include <cmath>
#include <cstdint>
#include <numbers>

#include "base/vec2.h"

namespace hordewire {

inline constexpr double kTau = 2 * std::numbers::pi;

/// The unit vector at an angle given in whole turns. Exact at quarter turns.
inline Vec2 direction_at(double turns) {
  const double quarters = std::floor(4 * turns + 0.5);
  const double angle = (turns - quarters / 4) * kTau;
  Vec2 sum{1, 0};
  for (int term = 14; term > 0; --term) sum = Vec2{1, 0} + left_of(sum) * (angle / term);
  for (auto turn = static_cast<int64_t>(quarters) & 3; turn > 0; --turn) sum = left_of(sum);
  return sum;
}

/// The same angle, from -0.5 to 0.5 turns.
inline double wrap_turns(double turns) { return turns - std::floor(turns + 0.5); }

/// The angle of `v` in turns, from -0.5 to 0.5.
inline double turns_of(Vec2 v) {
  double turns = std::abs(v.x) >= std::abs(v.y) ? (v.x < 0 ? 0.5 : 0) : (v.y < 0 ? -0.25 : 0.25);
  // Each round adds the sine of the error, which cubes it.
  for (int round = 0; round < 4; ++round) turns += cross(direction_at(turns), unit(v)) / kTau;
  return wrap_turns(turns);
}

/// The base-2 logarithm of a positive number, to 24 binary places.
inline double portable_log2(double value) {
  int exponent = 0;
  double mantissa = 2 * std::frexp(value, &exponent);
  double result = exponent - 1;
  for (int place = 1; place <= 24; ++place) {
    mantissa *= mantissa;
    if (mantissa < 2) continue;
    mantissa /= 2;
    result += std::ldexp(1, -place);
  }
  return result;
}

}  // namespace hordewire
