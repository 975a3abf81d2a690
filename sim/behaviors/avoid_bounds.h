#pragma once

#include <optional>

#include "sim/state/agent.h"

namespace hordewire {

/// Brings one agent's `Crowd::to_bounds` up to date, and returns the obstacle that it leads to.
std::optional<uint32_t> look_for_bounds(const Agent& self);
/// Does so for all who avoid any, 15 times a second. The way to a wall hardly changes in between.
void find_bounds(const Step& step);

}  // namespace hordewire
