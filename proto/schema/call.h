#pragma once

// One command as a name and a JSON body, and its reply as one JSON object.

#include <string_view>

#include "proto/schema/json.h"

namespace hordewire {

/// The name that stands for a body of the form {"commands": [...]}.
inline constexpr std::string_view kBatchName = "batch";

/// Returns null for a batch.
Result<const Field*> find_command(std::string_view name);
Result<v1::Request> parse_call(std::string_view name, std::string_view body);
/// Makes `room`, unless it is empty, the one that a request creates or closes.
MaybeFault name_room(v1::Request& request, const std::string& room);

/// The result with `tick` beside it, or {"error": {...}} with a field that points into the body.
std::string reply_to_json(std::string_view name, const v1::Reply& reply);

}  // namespace hordewire
