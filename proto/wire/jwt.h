#pragma once

// The envelope of a token: a JSON Web Token (RFC 7519) under HS256, and no other algorithm.

#include <span>
#include <string>
#include <string_view>

#include "proto/schema/json.h"

namespace hordewire {

std::string to_base64url(std::string_view bytes);

std::string sign_jwt(const OrderedJson& claims, std::string_view key);
/// The claims, which are null if they are no JSON object. Any one of `keys` may have signed them.
Result<Json> open_jwt(std::string_view token, std::span<const std::string> keys);

}  // namespace hordewire
