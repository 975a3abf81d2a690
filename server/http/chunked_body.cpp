#include "server/http/chunked_body.h"

#include <fmt/format.h>

#include <charconv>

#include "base/limits.h"
#include "base/text.h"

namespace hordewire {
namespace {

constexpr size_t kLongestChunkLine = 4 * kKiB;
/// Chunks of one byte take five more each.
constexpr size_t kFramingForEachByte = 8;

Fault bad_chunk(const std::string& problem) { return invalid("", "the chunked body " + problem); }

Fault too_much_framing() {
  return {FaultCode::kLimit, "", "the chunked body has too many bytes of extensions or trailers"};
}

}  // namespace

MaybeFault ChunkedBody::read(std::string& input) {
  std::string_view rest = input;
  while (!is_complete() && !rest.empty()) {
    if (data_left_ > 0) {
      const std::string_view data = rest.substr(0, data_left_);
      body_ += data;
      data_left_ -= data.size();
      rest.remove_prefix(data.size());
      continue;
    }
    const size_t end = rest.substr(0, kLongestChunkLine).find('\n');
    if (end == std::string_view::npos && rest.size() >= kLongestChunkLine)
      return too_much_framing();
    if (end == std::string_view::npos) break;
    if (auto fault = read_line(rest.substr(0, end))) return fault;
    rest.remove_prefix(end + 1);
  }
  input.erase(0, input.size() - rest.size());
  return {};
}

// A proxy might end a line elsewhere if a lone CR or LF were let through.
MaybeFault ChunkedBody::read_line(std::string_view line) {
  framing_bytes_ += line.size() + 1;
  if (framing_bytes_ > kMaxHttpHeadBytes + kFramingForEachByte * body_.size())
    return too_much_framing();
  if (line.empty() || line.find('\r') != line.size() - 1)
    return bad_chunk("has a line that does not end with CRLF");
  line.remove_suffix(1);
  if (expected_ == Part::kSize) return read_size(line);
  if (expected_ == Part::kEndOfData) {
    if (!line.empty()) return bad_chunk("has a chunk that is longer than its size says");
    expected_ = Part::kSize;
  } else if (line.empty()) {
    expected_ = Part::kNothing;
  }
  return {};
}

MaybeFault ChunkedBody::read_size(std::string_view line) {
  std::string_view digits = line.substr(0, line.find(';'));
  digits = digits.substr(0, digits.find_last_not_of(" \t") + 1);
  size_t size = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), size, 16);
  if (digits.empty() || end != digits.data() + digits.size())
    return bad_chunk("has " + in_quotes(line) + " where a size in hexadecimal belongs");
  if (error != std::errc() || size > limit_bytes_ - body_.size()) {
    return Fault{FaultCode::kLimit, "",
                 fmt::format("the body is too long; the limit is {} bytes", limit_bytes_)};
  }
  data_left_ = size;
  expected_ = size == 0 ? Part::kTrailer : Part::kEndOfData;
  return {};
}

}  // namespace hordewire
