#pragma once

#include "server/cli/verbs.h"
#include "sim/world/pipeline.h"

namespace hordewire {

Result<ExecutorOptions> choose_executor_options(const MachineFlags& flags);

}  // namespace hordewire
