#include "server/access/token.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/file.h"
#include "base/text.h"
#include "proto/schema/json.h"
#include "proto/schema/validate.h"
#include "proto/wire/jwt.h"
#include "proto/wire/seal.h"

namespace hordewire {
namespace {

/// A signer's clock may be this far ahead.
constexpr double kNotBeforeLeewaySeconds = 60;
/// The limit is in m/s. With none, a player could jump to any part of the room and see it.
constexpr double kDefaultMaxSpeed = 20;

std::string letters_of(std::string_view name) {
  std::string letters = lower_case(name);
  std::erase_if(letters, [](char letter) { return letter == '_' || letter == '-'; });
  return letters;
}

/// Reads claims, and keeps the first thing that is wrong with them. Null is the same as absent.
class Claims {
 public:
  explicit Claims(Json json) : json_(std::move(json)) {}

  std::string name(const char* claim) {
    const Json& value = json_[claim];
    if (value.is_string() && value != "" && !validate_name(value.get<std::string>())) return value;
    refuse(claim, fmt::format("must be text of 1 to {} bytes", kMaxNameBytes));
    return {};
  }
  std::optional<double> number(const char* claim, double most) {
    const Json& value = json_[claim];
    if (value.is_number() && value >= 0 && value <= most) return value.get<double>();
    if (!value.is_null()) refuse(claim, fmt::format("must be a number from 0 to {}", most));
    return {};
  }
  bool flag(const char* claim) {
    const Json& value = json_[claim];
    if (!value.is_null() && !value.is_boolean()) refuse(claim, "must be true or false");
    return value != false;
  }
  v1::Role role() {
    const std::string given = name("role");
    for (int role = v1::ROLE_SPECTATOR; role <= v1::Role_MAX; ++role) {
      if (given == role_name(v1::Role(role))) return v1::Role(role);
    }
    refuse("role", "must be spectator, player, designer or backend");
    return v1::ROLE_UNSPECIFIED;
  }
  /// A token that was made for another service with the same key is not for this one.
  void check_audience() {
    const Json& value = json_["aud"];
    const bool listed =
        value.is_array() && std::find(value.begin(), value.end(), "hordewire") != value.end();
    if (!value.is_null() && value != "hordewire" && !listed)
      refuse("aud", "must be hordewire, or left out");
  }
  /// Tokens may carry claims for other services, but a limit that is misspelt would not hold.
  void check_spelling_of(const char* claim) {
    constexpr size_t kShortestWithTypos = 6;
    const std::string wanted = letters_of(claim);
    for (const auto& item : json_.items()) {
      const std::string given = letters_of(item.key());
      const bool is_typo = wanted.size() >= kShortestWithTypos && !json_.contains(claim) &&
                           suggestion(given, {wanted}).starts_with("; did you mean");
      if (item.key() != claim && (given == wanted || is_typo))
        refuse(printable(item.key()).c_str(), fmt::format("is unknown; did you mean {}?", claim));
    }
  }
  void refuse(const char* claim, const std::string& why) {
    if (problem.empty()) problem = fmt::format("its claim {} {}", claim, why);
  }

  std::string problem;

 private:
  Json json_;
};

Fault bad_token(std::string message) {
  return {FaultCode::kUnauthenticated, "token", std::move(message)};
}

Result<Grant> read_claims(Json json, double unix_time) {
  constexpr double kLastSecond = 1e11;  // Anything later is in milliseconds by mistake.
  Claims claims(std::move(json));
  for (const char* limit : {"max_speed", "view_radius", "move", "nbf", "aud"})
    claims.check_spelling_of(limit);
  Grant grant{claims.name("sub"), claims.role(), claims.name("room")};
  const std::optional<double> expiry = claims.number("exp", kLastSecond);
  if (!expiry) claims.refuse("exp", "is required");
  grant.expires_at = expiry.value_or(0);
  if (claims.number("nbf", kLastSecond) > unix_time + kNotBeforeLeewaySeconds)
    claims.refuse("nbf", "is in the future");
  claims.check_audience();
  if (grant.is_player()) {
    grant.target = claims.name("target");
    grant.max_speed = claims.number("max_speed", 1000).value_or(kDefaultMaxSpeed);
    grant.may_move = claims.flag("move");
  }
  grant.view_radius = claims.number("view_radius", 50'000);
  // Whoever signed it would believe that the bearer sees only so far.
  if (grant.view_radius && !grant.is_player())
    claims.refuse("view_radius", "is only for a player: every other role sees the whole room");
  if (!claims.problem.empty()) return bad_token(claims.problem);
  if (auto fault = grant.check_time(unix_time)) return *fault;
  return grant;
}

}  // namespace

Result<std::string> read_key(const std::filesystem::path& path) {
  const Result<std::string> text = read_text_file(path, kMaxTextBytes);
  if (!text) return text.fault();
  const std::string_view key = trim(*text);
  if (key.size() >= kMinKeyBytes) return std::string(key);
  return invalid(
      printable_path(path),
      fmt::format(
          "a key needs at least {} bytes, and this has {}; make one with: openssl rand -hex 32",
          kMinKeyBytes, key.size()));
}

std::string random_key() { return to_base64url(random_bytes(kMinKeyBytes)); }

std::string sign_token(const Grant& grant, std::string_view key) {
  OrderedJson claims{{"sub", grant.subject},
                     {"exp", std::llround(std::ceil(grant.expires_at))},
                     {"role", role_name(grant.role)},
                     {"room", grant.room}};
  if (!grant.target.empty()) claims["target"] = grant.target;
  if (grant.view_radius) claims["view_radius"] = *grant.view_radius;
  if (grant.max_speed) claims["max_speed"] = *grant.max_speed;
  if (!grant.may_move) claims["move"] = false;
  return sign_jwt(claims, key);
}

Result<Grant> verify_token(std::string_view token, std::span<const std::string> keys,
                           double unix_time) {
  if (token.empty()) return bad_token("is required");
  if (token.size() > kMaxTokenBytes)
    return bad_token(fmt::format("is longer than {} bytes", kMaxTokenBytes));
  Result<Json> claims = open_jwt(token, keys);
  return claims ? read_claims(std::move(*claims), unix_time) : bad_token(claims.fault().message);
}

}  // namespace hordewire
