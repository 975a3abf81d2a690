#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include "base/result.h"

namespace hordewire {

struct LogFlags {
  std::string level = "info";
  std::string format = "text";
};

/// Logs to standard error, a line for each entry.
void start_logging(const LogFlags& flags);
/// Does what `exit_code` does, but a log that programs read gets the fault in its own format.
int report_end(const LogFlags& flags, const MaybeFault& fault);

/// From now on, a line that standard error cannot take at once is dropped. The result counts those.
std::function<uint64_t()> never_wait_for_the_log();

}  // namespace hordewire
