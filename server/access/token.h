#pragma once

// Tokens are JSON Web Tokens (RFC 7519) under HS256, and no other algorithm.

#include <filesystem>
#include <span>
#include <string>
#include <string_view>

#include "server/access/grant.h"

namespace hordewire {

inline constexpr size_t kMinKeyBytes = 32;
inline constexpr size_t kMaxTokenBytes = 4 * kKiB;

/// The file's text, without the white space round it.
Result<std::string> read_key(const std::filesystem::path& path);
std::string random_key();

std::string sign_token(const Grant& grant, std::string_view key);
/// Any one of `keys` may have signed the token. A fault never quotes it.
Result<Grant> verify_token(std::string_view token, std::span<const std::string> keys,
                           double unix_time);

}  // namespace hordewire
