#pragma once

#include <functional>
#include <span>

#include "clients/load/plan.h"
#include "clients/load/threshold.h"

namespace hordewire {

struct RunHooks {
  /// Called about once a second with that second's figures, which also have `at` and `phase`.
  std::function<void(const OrderedJson&)> on_progress;
  /// Returning true ends the run early, with its figures so far.
  std::function<bool()> interrupted;
};

/// Makes the plan's rooms on its server, plays them, and closes them. The result has the figures,
/// and `plan`, `thresholds`, `passed`, `tester_behind`, `error_messages`, `timeline` and
/// `each_client`.
Result<OrderedJson> run_load(const LoadPlan& plan, std::span<const Threshold> thresholds,
                             const RunHooks& hooks);

}  // namespace hordewire
