#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "sim/state/step.h"

namespace hordewire {

/// Two agents that may touch although the rows do not offer them to each other.
struct Pair {
  uint32_t self = 0;
  uint32_t other = 0;
  float radii = 0;
  auto operator<=>(const Pair&) const = default;
};

/// One agent's steering, taken apart. Vectors are shares of its top speed.
struct SteeringTerms {
  Vec2 approach, prediction, orbit, out_of_sight, cohesion, idle, avoid_bounds, blend;
  /// From the agent; absent where the behaviour does not act.
  std::optional<Vec2> to_place, to_predicted;
};

/// The vector passes, compiled for one instruction set. Every set gives the same bits.
struct Kernels {
  std::string_view name;
  /// Widens `extent` to hold the range's positions.
  void (*measure)(const Crowd& crowd, Range range, Extent& extent);
  void (*make_keys)(const Crowd& crowd, const RowGrid& grid, Range range, int32_t* keys);
  /// Fills the range of each column of `to` from the one of `from`, at the indices in `order`.
  void (*reorder)(std::span<Words* const> from, std::span<Words* const> to,
                  std::span<const uint32_t> order, Range range);
  /// Decides each agent's wish, heading, state and facing, and adds chasers to `flow`.
  void (*steer)(const Step& step, Range range, HeadingSum* flow);
  /// What `steer` would blend for one agent. It writes nothing.
  SteeringTerms (*explain_steering)(const Step& step, size_t agent);
  /// Sweeps neighbours and writes the next positions. `pairs` are sorted. Returns the longest move.
  float (*move)(const Step& step, Range range, std::span<const Pair> pairs);
};

/// The sets that this CPU can run, the widest first. The last is "scalar".
const std::vector<const Kernels*>& supported_kernels();

}  // namespace hordewire
