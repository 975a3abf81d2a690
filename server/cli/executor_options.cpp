#include "server/cli/executor_options.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/text.h"
#include "server/net/machine.h"

namespace hordewire {

Result<ExecutorOptions> choose_executor_options(const MachineFlags& flags) {
  const std::string wanted = lower_case(flags.simd);
  std::vector<std::string_view> names{"auto"};
  for (const Kernels* kernels : supported_kernels()) {
    if (wanted == "auto" || wanted == kernels->name) {
      return ExecutorOptions{flags.threads > 0 ? flags.threads : usable_cpus(), kernels};
    }
    names.push_back(kernels->name);
  }
  return invalid("--simd", fmt::format("this CPU cannot run {}; it has {}", in_quotes(flags.simd),
                                       fmt::join(names, ", ")));
}

}  // namespace hordewire
