#include "server/http/message.h"

#include <charconv>

#include "base/text.h"

namespace hordewire {
namespace {

std::optional<std::string> unescape(std::string_view text) {
  std::string plain;
  for (size_t i = 0; i < text.size(); ++i) {
    auto byte = static_cast<uint8_t>(text[i]);
    if (byte == '%') {
      const std::string_view digits = text.substr(i + 1, 2);
      const char* end = std::from_chars(digits.data(), digits.data() + digits.size(), byte, 16).ptr;
      if (end - digits.data() != 2) return {};
      i += 2;
    }
    plain += static_cast<char>(byte);
  }
  return is_utf8(plain) ? std::optional(plain) : std::nullopt;
}

}  // namespace

int http_status_of(FaultCode code) {
  switch (code) {
    case FaultCode::kInvalid: return 400;
    case FaultCode::kUnauthenticated: return 401;
    case FaultCode::kDenied: return 403;
    case FaultCode::kNotFound: return 404;
    case FaultCode::kConflict: return 409;
    case FaultCode::kLimit: return 413;
    case FaultCode::kRateLimited: return 429;
    case FaultCode::kUnavailable: break;
  }
  return 503;
}

HttpResponse HttpResponse::json(std::string text, int status) {
  HttpResponse response{status, "application/json", std::move(text) + "\n"};
  if (status == 401) response.headers.emplace_back("WWW-Authenticate", "Bearer");
  if (status == 429 || status == 503) response.headers.emplace_back("Retry-After", "1");
  return response;
}

HttpResponse HttpResponse::error(const Fault& fault, int status) {
  return json(R"({"error":)" + to_json(to_error(fault)) + "}",
              status != 0 ? status : http_status_of(fault.code));
}

Result<Url> Url::parse(std::string_view target) {
  const Fault malformed =
      invalid("", "the URL " + in_quotes(target) + " is not a path in escaped UTF-8");
  if (!target.starts_with('/')) return malformed;
  const size_t question = std::min(target.find('?'), target.size());
  Url url;
  for (const std::string_view part : split(target.substr(0, question), '/')) {
    if (const auto text = unescape(part)) {
      url.path.push_back(*text);
    } else {
      return malformed;
    }
  }
  for (const std::string_view pair :
       split(target.substr(std::min(question + 1, target.size())), '&')) {
    const size_t equals = std::min(pair.find('='), pair.size());
    const auto name = unescape(pair.substr(0, equals));
    const auto value = unescape(pair.substr(std::min(equals + 1, pair.size())));
    if (!name || !value) return malformed;
    url.query.emplace(*name, *value);
  }
  return url;
}

}  // namespace hordewire
