#pragma once

#include <span>

#include "sim/state/step.h"

namespace hordewire {

/// The velocity that an impulse has given the agent. It decays within about half a second.
inline const ColumnKey<Columns2<float>> kKnockback("knockback");

/// Two agents that may touch although the rows do not offer them to each other.
struct Pair {
  uint32_t self = 0;
  uint32_t other = 0;
  float radii = 0;

  auto operator<=>(const Pair&) const = default;
};

/// The movement pass. It sweeps the neighbours of each agent in `range`, and writes its next
/// position. `pairs` must be sorted. Returns the longest move.
///
/// `contact_space` is the worker's own, and is allocated here. It holds up to 300 KiB, which is
/// more than the stack of an engine's job thread may.
float move_agents(const Step& step, Range range, std::span<const Pair> pairs, Words& contact_space);

/// Takes each agent's move off its `wall_clearance`, and lists those that may then touch a wall.
/// Returns their number. It may write a vector's worth beyond them.
size_t spend_clearance(const Step& step, Range range, uint32_t* listed);

}  // namespace hordewire
