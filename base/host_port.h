#pragma once

#include <charconv>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/result.h"
#include "base/text.h"

namespace hordewire {

inline constexpr std::string_view kDefaultAddress = "127.0.0.1:7700";

struct HostPort {
  std::string host;
  std::string port;
};

inline std::optional<uint16_t> parse_port(std::string_view text) {
  uint16_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size()) return {};
  return number;
}

/// Splits "host:7700" or "[::1]:7700".
inline Result<HostPort> parse_host_port(std::string_view address) {
  const size_t colon = address.rfind(':');
  std::string_view host = address.substr(0, colon);
  const std::string_view port = colon == std::string_view::npos ? "" : address.substr(colon + 1);
  if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);
  if (host.empty() || host.find('/') != std::string_view::npos || !parse_port(port)) {
    return invalid(
        "", in_quotes(address) + " is not HOST:PORT, such as " + std::string(kDefaultAddress));
  }
  return HostPort{std::string(host), std::string(port)};
}

}  // namespace hordewire
