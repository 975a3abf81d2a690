#pragma once

#include "sim/nav/flow_field_cache.h"
#include "sim/state/step.h"

namespace hordewire {

/// Among walls, right of way can leave an agent pushing for ever at a neighbour who is wedged. This
/// has it give up after a few seconds, until something round it changes, so that crowds come to a
/// full rest and their overlaps open.
void stop_futile_pressing(const Step& step, const FlowFieldCache& flow_fields);

}  // namespace hordewire
