#pragma once

#include <string>
#include <string_view>

#include "base/result.h"

namespace hordewire {

/// Reads a body in HTTP/1.1's chunked coding, in pieces of any size. Extensions and trailers are
/// skipped, and their bytes are bounded too.
class ChunkedBody {
 public:
  explicit ChunkedBody(size_t limit_bytes) : limit_bytes_(limit_bytes) {}

  /// Removes from `input` what it can use, and leaves what follows the body. After a fault it must
  /// not be called again.
  MaybeFault read(std::string& input);
  bool is_complete() const { return expected_ == Part::kNothing; }
  size_t size() const { return body_.size(); }
  std::string take() { return std::move(body_); }

 private:
  enum class Part : uint8_t { kSize, kEndOfData, kTrailer, kNothing };

  MaybeFault read_line(std::string_view line);
  MaybeFault read_size(std::string_view line);

  size_t limit_bytes_;
  Part expected_ = Part::kSize;
  size_t data_left_ = 0;
  size_t framing_bytes_ = 0;
  std::string body_;
};

}  // namespace hordewire
