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

/// Zeros and empty lists are printed; fields that can be absent, and are, are not. It takes no more
/// memory than the text does.
void append_json(const Message& message, std::string& out);
std::string to_json(const Message& message);
/// A field that is no message, or item `index` of such a list.
void append_scalar(const Message& message, const Field& field, int index, std::string& out);
/// Ends a list or an object whose items are each followed by a comma.
void close_json(char bracket, std::string& out);

bool is_utf8(std::string_view text);

/// Prints JSON on one line. Bytes that are not UTF-8 are replaced.
std::string to_text(const OrderedJson& json);

}  // namespace hordewire
