#include "server/net/machine.h"

#include <malloc.h>
#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>

#include "base/limits.h"
#include "base/text.h"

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

/// The least that `limit(folder)` gives from `root` down to the process's own group, which follows
/// `controller` in `membership`. A container sees its group as the root; a service does not.
size_t least_limit(const std::filesystem::path& root, const std::filesystem::path& membership,
                   std::string_view controller, auto limit) {
  size_t least = limit(root);
  std::ifstream groups(membership);
  for (std::string line; std::getline(groups, line);) {
    const size_t first = line.find(':') + 1;
    const size_t second = line.find(":/", first);
    if (second == std::string::npos) continue;
    const auto controllers = split(std::string_view(line).substr(first, second - first), ',');
    if (controller.empty() ? !controllers.empty()
                           : std::ranges::count(controllers, controller) == 0)
      continue;
    std::filesystem::path folder = root;
    for (const auto& part : std::filesystem::path(line.substr(second + 2)))
      least = std::min(least, limit(folder /= part));
  }
  return least;
}

/// Nomad's default driver mounts no cgroup files, but gives a task's limit in MiB. With
/// oversubscription, the second variable is the one that is enforced.
size_t nomad_memory_bytes() {
  size_t mib = 0;
  for (const char* name : {"NOMAD_MEMORY_LIMIT", "NOMAD_MEMORY_MAX_LIMIT"}) {
    const char* value = std::getenv(name);
    mib = std::max<size_t>(mib, parse_number<uint32_t>(value ? value : "").value_or(0));
  }
  return mib > 0 ? mib * kMiB : SIZE_MAX;
}

}  // namespace

size_t usable_cpus(const std::filesystem::path& cgroups, const std::filesystem::path& membership) {
  cpu_set_t affinity;
  const bool known = sched_getaffinity(0, sizeof affinity, &affinity) == 0;
  const size_t version2 = least_limit(cgroups, membership, "", [](const auto& folder) {
    std::ifstream both(folder / "cpu.max");
    return quota_cpus(both, both);
  });
  const size_t version1 = least_limit(cgroups / "cpu", membership, "cpu", [](const auto& folder) {
    std::ifstream quota(folder / "cpu.cfs_quota_us");
    std::ifstream period(folder / "cpu.cfs_period_us");
    return quota_cpus(quota, period);
  });
  return std::min({known ? static_cast<size_t>(CPU_COUNT(&affinity)) : 1, version2, version1});
}

size_t usable_memory_bytes(const std::filesystem::path& cgroups,
                           const std::filesystem::path& membership) {
  const size_t version2 = least_limit(
      cgroups, membership, "", [](const auto& folder) { return number_in(folder / "memory.max"); });
  const size_t version1 =
      least_limit(cgroups / "memory", membership, "memory",
                  [](const auto& folder) { return number_in(folder / "memory.limit_in_bytes"); });
  return std::min({version2, version1, nomad_memory_bytes(),
                   static_cast<size_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE))});
}

size_t resident_memory_bytes() {
  size_t pages = 0;
  std::ifstream("/proc/self/statm") >> pages >> pages;
  return pages * static_cast<size_t>(sysconf(_SC_PAGESIZE));
}

void keep_little_spare_memory([[maybe_unused]] size_t limit) {
#ifdef M_TRIM_THRESHOLD
  // Left alone, glibc comes to keep up to 64 MiB for each thread, which trimming does not reach.
  if (limit / 128 >= 64 * kMiB) return;
  // NOLINTBEGIN(concurrency-mt-unsafe): there is no other thread yet.
  mallopt(M_TRIM_THRESHOLD, static_cast<int>(limit / 128));
  mallopt(M_MMAP_THRESHOLD, static_cast<int>(limit / 256));
  // NOLINTEND(concurrency-mt-unsafe)
#endif
}

void return_free_memory() {
#ifdef M_TRIM_THRESHOLD
  malloc_trim(0);
#endif
}

size_t usable_descriptors() {
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  const rlimit raised{limit.rlim_max, limit.rlim_max};
  return setrlimit(RLIMIT_NOFILE, &raised) == 0 ? raised.rlim_cur : limit.rlim_cur;
}

}  // namespace hordewire
