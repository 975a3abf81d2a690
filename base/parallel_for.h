#pragma once

#include <cstddef>
#include <functional>

namespace hordewire {

/// The threads that a host lends to the simulation, such as an engine's job system.
class ParallelFor {
 public:
  virtual ~ParallelFor() = default;

  /// Returns how many tasks it can usefully run at once. The number must not change.
  virtual size_t threads() const = 0;
  /// Calls `task` once with each number below `count`, and returns when all those calls have. They
  /// may run on any threads and in any order, even one after another. No task throws or waits for
  /// another.
  virtual void run(size_t count, const std::function<void(size_t)>& task) = 0;
};

}  // namespace hordewire
