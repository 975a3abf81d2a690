#pragma once

#include <functional>
#include <ostream>
#include <string>

#include "sim/level/level.h"

namespace hordewire {

/// Gives a point as SVG's paths take it.
using PointWriter = std::function<std::string(Vec2)>;

/// Draws the floors within `shown` as SVG, each over those below it, and the higher the lighter.
void paint_floors(std::ostream& out, const Floors& floors, const HeightRange& shown,
                  const PointWriter& pair);
/// Draws an arrow for each lane that has an end within `shown`.
void paint_links(std::ostream& out, const Links& links, const HeightRange& shown,
                 const PointWriter& pair);

}  // namespace hordewire
