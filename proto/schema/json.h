#pragma once

// JSON as users type and read it. It differs from protobuf's own mapping on purpose: 64-bit
// integers are numbers, enums are short and in any case, a point may be [x, y], and a fault names
// its field.

#include <nlohmann/json.hpp>
#include <string_view>

#include "proto/schema/reflect.h"

namespace hordewire {

using Json = nlohmann::json;
using OrderedJson = nlohmann::ordered_json;

/// Refuses nesting deeper than `kMaxNesting`. Blank text is an empty object.
Result<Json> parse_json(std::string_view text);

/// Checks keys and types. Ranges are left to `validate`.
MaybeFault read_json(const Json& json, Message& message);

/// Zeros and empty lists are printed; fields that can be absent, and are, are not.
OrderedJson to_json(const Message& message);

bool is_utf8(std::string_view text);

/// On one line. Bytes that are not UTF-8 are replaced.
std::string to_text(const OrderedJson& json);

}  // namespace hordewire
