#pragma once

#include <vector>

#include "hordewire/v1/edits.pb.h"
#include "sim/level/floors.h"

namespace hordewire {

/// Returns links down from all ledges that have room to land at most `max_drop` below.
std::vector<v1::Link> drop_links(const Floors& floors, double max_drop);

}  // namespace hordewire
