#pragma once

#include "server/cli/verbs.h"
#include "sim/world.h"

namespace hordewire {

Result<Hardware> choose_hardware(const MachineFlags& flags);

}  // namespace hordewire
