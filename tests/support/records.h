#pragma once

#include <algorithm>
#include <cstdlib>

#include "proto/wire/track.h"

namespace hordewire {

/// Whether a streamed record is as near the truth as the protocol promises for this bound.
inline bool is_within(const Record& held, const Record& truth, int32_t bound) {
  for (size_t column = 0; column < Record::kColumnCount; ++column) {
    const int64_t error = column == Record::kFacing
                              ? static_cast<int8_t>(truth.values[column] - held.values[column])
                              : int64_t{truth.values[column]} - held.values[column];
    const bool is_axis = std::ranges::count(Track::kAxes, column) > 0;
    if (std::abs(error) > (column == Record::kFacing ? std::min(2 * bound, 16)
                           : is_axis                 ? bound
                                                     : 0))
      return false;
  }
  return held.id == truth.id;
}

}  // namespace hordewire
