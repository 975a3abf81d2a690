#pragma once

// What the operating system lets this process have.

#include <filesystem>

namespace hordewire {

/// The least of its cgroup's quota and its affinity.
size_t usable_cpus(const std::filesystem::path& cgroups = "/sys/fs/cgroup",
                   const std::filesystem::path& membership = "/proc/self/cgroup");
/// The least of its cgroup's limit, its Nomad task's and the machine's memory.
size_t usable_memory_bytes(const std::filesystem::path& cgroups = "/sys/fs/cgroup",
                           const std::filesystem::path& membership = "/proc/self/cgroup");
size_t resident_memory_bytes();
/// Raises the limit on open files as far as is allowed, and returns it.
size_t usable_descriptors();

}  // namespace hordewire
