#pragma once

#include <string>

#include "proto/schema/json.h"

namespace hordewire {

/// A condition on one figure, such as `tick_ms.p99<16`.
class Threshold {
 public:
  /// A fault if it is malformed, or names no figure.
  static Result<Threshold> parse(const std::string& text);
  /// Returns the `threshold`, the figure's `value`, and whether it `passed`. A time of which
  /// nothing was measured has no value, and does not pass.
  OrderedJson judge(const OrderedJson& figures) const;
  /// Whether it is missed by no more than the tester's own timers were late.
  bool is_missed_by_the_tester(const OrderedJson& figures) const;

 private:
  std::string text_;
  OrderedJson::json_pointer figure_;
  std::string relation_;
  double bound_ = 0;
};

}  // namespace hordewire
