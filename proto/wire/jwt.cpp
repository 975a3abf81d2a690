#include "proto/wire/jwt.h"

#include <openssl/crypto.h>
#include <openssl/evp.h>
#include <openssl/hmac.h>

#include <algorithm>

namespace hordewire {
namespace {

auto* as_bytes(auto* text) {
  using Byte = std::conditional_t<std::is_const_v<std::remove_pointer_t<decltype(text)>>,
                                  const uint8_t, uint8_t>;
  return reinterpret_cast<Byte*>(text);
}

/// Returns null for a part that is no JSON object.
Json read_part(std::string_view part) {
  std::string text(part);
  std::ranges::replace(text, '-', '+');
  std::ranges::replace(text, '_', '/');
  text.resize((text.size() + 3) / 4 * 4, '=');
  std::string bytes(text.size(), 0);
  if (EVP_DecodeBlock(as_bytes(bytes.data()), as_bytes(text.data()),
                      static_cast<int>(text.size())) < 0)
    return {};
  bytes.resize(part.size() * 3 / 4);
  const Result<Json> json = parse_json(bytes);
  return json && json->is_object() ? *json : Json();
}

std::string signature_of(std::string_view text, std::string_view key) {
  std::string digest(EVP_MAX_MD_SIZE, 0);
  unsigned size = 0;
  if (!HMAC(EVP_sha256(), key.data(), static_cast<int>(key.size()), as_bytes(text.data()),
            text.size(), as_bytes(digest.data()), &size)) {
    throw std::runtime_error("HMAC-SHA256 is not available");
  }
  return to_base64url(digest.substr(0, size));
}

}  // namespace

std::string to_base64url(std::string_view bytes) {
  std::string text(bytes.size() / 3 * 4 + 5, 0);
  text.resize(EVP_EncodeBlock(as_bytes(text.data()), as_bytes(bytes.data()),
                              static_cast<int>(bytes.size())));
  std::erase(text, '=');
  std::ranges::replace(text, '+', '-');
  std::ranges::replace(text, '/', '_');
  return text;
}

std::string sign_jwt(const OrderedJson& claims, std::string_view key) {
  const std::string text =
      to_base64url(R"({"alg":"HS256","typ":"JWT"})") + "." + to_base64url(to_text(claims));
  return text + "." + signature_of(text, key);
}

Result<Json> open_jwt(std::string_view token, std::span<const std::string> keys) {
  if (std::ranges::count(token, '.') != 2) return invalid("", "is not a JWT");
  const std::string_view text = token.substr(0, token.rfind('.'));
  const std::string_view signature = token.substr(text.size() + 1);
  Json header = read_part(text.substr(0, text.find('.')));
  if (header["alg"] != "HS256" || header.contains("crit"))
    return invalid("", "must be signed with plain HS256");
  const auto signed_it = [&](const std::string& key) {
    const std::string expected = signature_of(text, key);
    return expected.size() == signature.size() &&
           CRYPTO_memcmp(expected.data(), signature.data(), expected.size()) == 0;
  };
  if (std::ranges::none_of(keys, signed_it))
    return invalid("", "was not signed with this server's key");
  return read_part(text.substr(text.find('.') + 1));
}

}  // namespace hordewire
