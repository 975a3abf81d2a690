#pragma once

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "proto/schema/json.h"

namespace hordewire {

/// A request, up to its body.
struct HttpHead {
  /// Returns an empty string for a header that was not sent.
  std::string header(const std::string& lower_case_name) const {
    const auto found = headers.find(lower_case_name);
    return found == headers.end() ? "" : found->second;
  }

  std::string method;
  std::string target;
  std::map<std::string, std::string> headers;
  uint64_t content_length = 0;
  /// HTTP/1.0 is 10, and HTTP/1.1 is 11.
  unsigned version = 11;
};

struct HttpResponse {
  static HttpResponse json(std::string text, int status = 200);
  /// The response has the status that fits the fault, unless another is given.
  static HttpResponse error(const Fault& fault, int status = 0);

  int status = 200;
  std::string content_type;
  std::string body;
  std::vector<std::pair<std::string, std::string>> headers;
};

int http_status_of(FaultCode code);

/// A request's target, with its escapes undone.
struct Url {
  static Result<Url> parse(std::string_view target);

  std::vector<std::string> path;
  std::multimap<std::string, std::string> query;
};

}  // namespace hordewire
