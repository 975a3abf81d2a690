#pragma once

// The contacts that are too rare or too irregular for the vector sweep.

#include <span>
#include <vector>

#include "sim/motion/move.h"
#include "sim/state/step.h"

namespace hordewire {

/// Lists, in order, the pairs in which a body is too large for the rows.
void find_large_pairs(const Step& step, std::vector<Pair>& pairs);

/// Moves the agents that an obstacle has been put on to free ground.
void eject_from_solids(const Step& step, std::span<const Rect> changes);

/// Corrects the next positions. Returns the furthest that any of those it moved will have gone in
/// this step.
double collide_with_targets(const Step& step);

/// Gives each agent the height and the floor of its next position. None is left over the void.
void follow_ground(const Step& step);

/// Stops agents at the edge of a zone that is a hazard, unless they mean to enter it or are thrown.
void keep_out_of_hazards(const Step& step);

}  // namespace hordewire
