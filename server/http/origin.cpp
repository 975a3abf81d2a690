#include "server/http/origin.h"

#include <arpa/inet.h>

#include <algorithm>

#include "base/text.h"

namespace hordewire {
namespace {

bool is_loopback_host(const std::string& host) {
  const size_t colon = host.ends_with(']') ? std::string::npos : host.rfind(':');
  const std::string name = host.substr(0, colon);
  in_addr address{};
  if (inet_pton(AF_INET, name.c_str(), &address) == 1) return ntohl(address.s_addr) >> 24 == 127;
  return name == "localhost" || name == "[::1]";
}

/// A plain `proxy_pass` of nginx adds no header, and shows only by speaking HTTP/1.0.
std::string sign_of_a_proxy(const HttpHead& head) {
  for (const char* header : {"forwarded", "via", "x-forwarded-for", "x-forwarded-host",
                             "x-forwarded-proto", "x-real-ip"}) {
    if (head.headers.contains(header)) return std::string("the header ") + header;
  }
  return head.version < 11 ? "HTTP/1.0" : "";
}

}  // namespace

MaybeFault check_origin(const HttpHead& head, const Settings& settings) {
  if (!settings.keys.empty()) return {};
  if (const std::string sign = sign_of_a_proxy(head); !sign.empty()) {
    return Fault{FaultCode::kDenied, "",
                 "a server with no key takes no requests through a proxy, which " + sign +
                     " shows; give it a key with --key-file"};
  }
  const std::string host = lower_case(head.header("host"));
  if (!host.empty() && !is_loopback_host(host)) {
    return Fault{FaultCode::kDenied, "Host",
                 "a server with no key answers only to localhost or a loopback address"};
  }
  const std::string origin = lower_case(head.header("origin"));
  if (origin.empty() || origin == "http://" + host || origin == "https://" + host ||
      std::ranges::count(settings.allowed_origins, origin) > 0) {
    return {};
  }
  return Fault{FaultCode::kDenied, "Origin",
               "a server with no key takes no requests from " + in_quotes(origin) +
                   "; see --allow-origin and --key-file"};
}

// A token is never sent unasked, as a cookie is, so with a key any page may try.
void allow_origin(const HttpHead& head, const Settings& settings, HttpResponse& response) {
  if (head.header("origin").empty() || check_origin(head, settings)) return;
  response.headers.emplace_back("Access-Control-Allow-Origin", "*");
  if (head.method != "OPTIONS") return;
  response.headers.emplace_back("Access-Control-Allow-Methods", "GET, POST, PUT, DELETE");
  response.headers.emplace_back("Access-Control-Allow-Headers",
                                "Authorization, Content-Type, Idempotency-Key");
  response.headers.emplace_back("Access-Control-Max-Age", "600");
}

}  // namespace hordewire
