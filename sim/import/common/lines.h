#pragma once

#include <algorithm>
#include <string_view>

#include "base/file.h"
#include "base/text.h"

namespace hordewire {

/// The lines of a text that are not blank, trimmed, whichever way they end.
class Lines {
 public:
  Lines(std::filesystem::path path, std::string_view text) : path_(std::move(path)), rest_(text) {}

  bool next() {
    for (text_ = {}; text_.empty() && !rest_.empty(); ++number_) {
      const auto ends_line = [](char letter) { return letter == '\n' || letter == '\r'; };
      const auto length =
          static_cast<size_t>(std::ranges::find_if(rest_, ends_line) - rest_.begin());
      text_ = trim(rest_.substr(0, length));
      rest_.remove_prefix(length);
      rest_.remove_prefix(rest_.starts_with("\r\n") ? 2 : std::min<size_t>(1, rest_.size()));
    }
    return !text_.empty();
  }
  std::string_view text() const { return text_; }
  size_t number() const { return number_; }
  Fault fault(std::string message, FaultCode code = FaultCode::kInvalid) const {
    return fault_in_file(path_, number_, 0, std::move(message), code);
  }
  Fault fault_at(size_t line, std::string message) const {
    return fault_in_file(path_, line, 0, std::move(message));
  }

 private:
  std::filesystem::path path_;
  std::string_view rest_;
  std::string_view text_;
  size_t number_ = 0;
};

}  // namespace hordewire
