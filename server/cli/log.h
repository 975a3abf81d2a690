#pragma once

#include <string>

namespace hordewire {

struct LogFlags {
  std::string level = "info";
  std::string format = "text";
};

/// To standard error, a line for each entry.
void start_logging(const LogFlags& flags);

}  // namespace hordewire
