#pragma once

#include <array>
#include <utility>

#include "sim/nav/flow_field_key.h"

namespace hordewire {

/// Keeps what was found for recent keys. Neighbours follow the same few fields, but take turns.
template <class Value>
class RecentKeys {
 public:
  /// Returns what is kept for `key`, or else `Value{}` in place of what another key had.
  Value& operator[](const FlowFieldKey& key) {
    const auto mixed = (static_cast<uint32_t>(key.goal.x) * 31 + key.goal.y) * 31 + key.away_m +
                       key.target + key.size;
    auto& [kept, value] = entries_[mixed * 0x9e3779b1U >> (32 - kBits)];
    if (kept != key) {
      kept = key;
      value = {};
    }
    return value;
  }

 private:
  static constexpr int kBits = 7;
  std::array<std::pair<FlowFieldKey, Value>, 1 << kBits> entries_{};
};

}  // namespace hordewire
