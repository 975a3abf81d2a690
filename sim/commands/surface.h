#pragma once

#include <span>

#include "hordewire/v1/geometry.pb.h"
#include "sim/level/floors.h"

namespace hordewire {

/// A fault's field is a path in the surface, which need not have been validated.
Result<Floors> to_floors(const v1::Surface& surface);
void describe_screens(std::span<const Screen> screens, v1::Surface& out);

}  // namespace hordewire
