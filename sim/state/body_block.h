#pragma once

#include <span>

#include "sim/state/targets.h"

namespace hordewire {

// How a horde holds a player back.

/// A move that agents can block is cut to this length, which bounds the search for them.
inline constexpr double kLongestBlockedMoveM = 8;
/// Bodies this far beyond those that a target touches may still back them up.
inline constexpr double kBackingWithinM = 3;

struct SolidBody {
  Vec2 position;
  double radius = 0;
  double mass = 0;
};

/// Returns where `target` ends up on its way from `from` to `wanted`. It slides along a body that,
/// together with those packed behind it, outweighs it. Lighter ones are left for the tick to shove.
Vec2 stop_at_bodies(const Target& target, Vec2 from, Vec2 wanted,
                    std::span<const SolidBody> bodies);

}  // namespace hordewire
