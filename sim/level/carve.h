#pragma once

#include "sim/level/face_grid.h"

namespace hordewire {

/// Cuts away all ground that has another face less than `kLeastHeadroomM` above it, as under the
/// foot of a ramp. Of faces that lie in one another, the first is kept.
Result<FaceGrid> carve_low_ground(FaceGrid grid);

}  // namespace hordewire
