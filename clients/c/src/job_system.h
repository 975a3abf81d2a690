#pragma once

#include "base/parallel_for.h"
#include "clients/c/src/float_mode.h"
#include "hordewire/hordewire.h"

namespace hordewire::capi {

/// An engine's threads, as the simulation borrows them.
class JobSystem final : public ParallelFor {
  using Task = std::function<void(size_t)>;

 public:
  /// Requires options that have a `parallel_for`.
  explicit JobSystem(const hw_local_options& options) : options_(options) {}

  size_t threads() const override { return options_.threads == 0 ? 1 : options_.threads; }
  void run(size_t count, const Task& task) override {
    const Task* context = &task;
    options_.parallel_for(run_one, static_cast<void*>(&context), static_cast<uint32_t>(count),
                          options_.user_context);
  }

 private:
  static void run_one(uint32_t index, void* context) {
    const DefaultFloatMode mode;
    (**static_cast<const Task**>(context))(index);
  }

  hw_local_options options_;
};

}  // namespace hordewire::capi
