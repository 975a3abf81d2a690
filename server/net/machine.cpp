#include "server/net/machine.h"

#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>

namespace hordewire {
namespace {

/// Rounded up. "max" and -1, which mean no limit, give SIZE_MAX.
size_t quota_cpus(std::istream& quota_file, std::istream& period_file) {
  int64_t quota = 0;
  int64_t period = 0;
  quota_file >> quota;
  period_file >> period;
  return quota > 0 && period > 0 ? static_cast<size_t>((quota + period - 1) / period) : SIZE_MAX;
}

size_t number_in(const std::filesystem::path& file) {
  size_t number = 0;
  return std::ifstream(file) >> number ? number : SIZE_MAX;
}

/// The least that `limit(folder)` gives from the root down to the process's own group. A container
/// sees its group as the root; a service of systemd does not.
size_t least_limit(const std::filesystem::path& cgroups, auto limit) {
  size_t least = limit(cgroups);
  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    if (!line.starts_with("0::/")) continue;
    std::filesystem::path folder = cgroups;
    for (const auto& part : std::filesystem::path(line.substr(4)))
      least = std::min(least, limit(folder /= part));
  }
  return least;
}

}  // namespace

size_t usable_cpus(const std::filesystem::path& cgroups) {
  cpu_set_t affinity;
  const bool known = sched_getaffinity(0, sizeof affinity, &affinity) == 0;
  const size_t quota = least_limit(cgroups, [](const std::filesystem::path& folder) {
    std::ifstream version2(folder / "cpu.max");
    std::ifstream version1(folder / "cpu/cpu.cfs_quota_us");
    std::ifstream period(folder / "cpu/cpu.cfs_period_us");
    return std::min(quota_cpus(version2, version2), quota_cpus(version1, period));
  });
  return std::min(known ? static_cast<size_t>(CPU_COUNT(&affinity)) : 1, quota);
}

size_t usable_memory_bytes(const std::filesystem::path& cgroups) {
  const size_t limit = least_limit(cgroups, [](const std::filesystem::path& folder) {
    return std::min(number_in(folder / "memory.max"),
                    number_in(folder / "memory/memory.limit_in_bytes"));
  });
  return std::min(limit, static_cast<size_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE)));
}

size_t resident_memory_bytes() {
  size_t pages = 0;
  std::ifstream("/proc/self/statm") >> pages >> pages;
  return pages * static_cast<size_t>(sysconf(_SC_PAGESIZE));
}

size_t usable_descriptors() {
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  const rlimit raised{limit.rlim_max, limit.rlim_max};
  return setrlimit(RLIMIT_NOFILE, &raised) == 0 ? raised.rlim_cur : limit.rlim_cur;
}

}  // namespace hordewire
