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
/// Keeps the allocator from holding on to much that is free, for a process that may use `limit`.
void keep_little_spare_memory(size_t limit);
/// Gives the system back what is free. It may take milliseconds.
void return_free_memory();
/// Raises the limit on open files as far as is allowed, and returns it.
size_t usable_descriptors();

}  // namespace hordewire
