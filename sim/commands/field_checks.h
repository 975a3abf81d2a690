#pragma once

// The checks that commands of several kinds share, and that need no world.

#include <fmt/format.h>

#include "base/text.h"
#include "proto/schema/patch.h"
#include "sim/commands/convert.h"

namespace hordewire {

inline Fault over_limit(std::string field, std::string_view what, auto limit) {
  return {FaultCode::kLimit, std::move(field), fmt::format("{}: the limit is {}", what, limit)};
}

inline MaybeFault need_length(const v1::Vec2& direction, const char* field) {
  if (unit(to_vec2(direction)) != Vec2{}) return {};
  return invalid(field, "has no length, so it points nowhere");
}

MaybeFault check_heights(const auto& message) {
  if (!message.has_min_z() || !message.has_max_z() || message.min_z() <= message.max_z()) return {};
  return invalid("max_z", "must be at least min_z");
}

/// Tries `clear` on a blank message. `kept` are fields that cannot be done without.
inline MaybeFault check_clear(const google::protobuf::RepeatedPtrField<std::string>& paths,
                              Message&& blank, std::initializer_list<std::string_view> kept) {
  for (int i = 0; i < paths.size(); ++i) {
    MaybeFault fault = clear_field(blank, paths[i]);
    if (std::ranges::find(kept, lower_case(paths[i])) != kept.end()) {
      fault = invalid("", paths[i] + " cannot be cleared");
    }
    if (fault) return fault->within("clear", i);
  }
  return {};
}

}  // namespace hordewire
