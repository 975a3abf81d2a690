#pragma once

#include <cstdint>

#include "sim/nav/cell_costs.h"
#include "sim/state/step.h"

namespace hordewire {

/// Agents of the default size stand this many to a square metre when they are packed.
inline constexpr float kPackedDensity = 1.47F;

/// Prices one page of `grid` by the agents that are on it now, as in continuum crowds: a cell costs
/// the time that it takes to cross, and a little more for being crowded at all. Returns the work
/// that this took, in flooded cells.
int64_t price_crowd(const Step& step, const NavGrid& grid, Cell page, CellCosts& costs);

}  // namespace hordewire
