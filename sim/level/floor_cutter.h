#pragma once

#include "sim/level/spans.h"

namespace hordewire {

/// Gives each span its owner and its floors, and returns how many floors there are.
///
/// It is a greedy colouring. A span's owner must also have the spans round it, so that a body there
/// never feels where the floor was cut. No floor may have two spans of which one is over the other.
Result<size_t> cut_into_floors(SpanGraph& graph);

}  // namespace hordewire
