#pragma once

#include <string>

#include "proto/base/result.h"

namespace hordewire {

struct LogFlags {
  std::string level = "info";
  std::string format = "text";
};

/// To standard error, a line for each entry.
void start_logging(const LogFlags& flags);
/// As `exit_code`, but a log that programs read gets the fault in its own format.
int report_end(const LogFlags& flags, const MaybeFault& fault);

}  // namespace hordewire
