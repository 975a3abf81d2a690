#include "server/cli/executor_options.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/text.h"
#include "server/net/machine.h"

namespace hordewire {

Result<ExecutorOptions> choose_executor_options(const MachineFlags& flags) {
  const std::string wanted = lower_case(flags.simd);
  std::vector<std::string_view> names{"auto"};
  for (const InstructionSet* simd : supported_instruction_sets()) {
    if (wanted == "auto" || wanted == simd->name) {
      return ExecutorOptions{flags.threads > 0 ? flags.threads : usable_cpus(), simd};
    }
    names.push_back(simd->name);
  }
  return invalid("--simd", fmt::format("this CPU cannot run {}; it has {}", in_quotes(flags.simd),
                                       fmt::join(names, ", ")));
}

}  // namespace hordewire
