#pragma once

// What `hordewire-load` does once its flags are read.

#include <string>
#include <vector>

#include "clients/load/plan.h"

namespace hordewire {

inline constexpr size_t kMostLoadClients = 20'000;

struct LoadFlags {
  /// If the plan names no server, the tester starts its own.
  LoadPlan plan;
  std::string key_file;
  std::vector<std::string> thresholds;
  /// "agents", "clients" or nothing.
  std::string find_capacity;
  std::string json;
  std::string html;
  bool quiet = false;
};

/// Returns the exit code.
int test_load(LoadFlags flags);

}  // namespace hordewire
