#include "server/cli/hardware.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "proto/base/text.h"
#include "server/net/machine.h"

namespace hordewire {

Result<Hardware> choose_hardware(const MachineFlags& flags) {
  const std::string wanted = lower_case(flags.simd);
  std::vector<std::string_view> names{"auto"};
  for (const Kernels* kernels : supported_kernels()) {
    if (wanted == "auto" || wanted == kernels->name) {
      return Hardware{flags.threads > 0 ? flags.threads : usable_cpus(), kernels};
    }
    names.push_back(kernels->name);
  }
  return invalid("--simd", fmt::format("this CPU cannot run {}; it has {}", in_quotes(flags.simd),
                                       fmt::join(names, ", ")));
}

}  // namespace hordewire
