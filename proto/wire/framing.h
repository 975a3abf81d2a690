#pragma once

// A reliable connection carries messages, each after its length as a varint.

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "proto/base/result.h"

namespace hordewire {

void append_message(std::string& stream, std::string_view message);

/// Appends a serialised `ServerMessage`, in parts if it is too long to travel whole.
void append_server_message(std::string& stream, std::string_view message);

/// The same, in bytes that many connections can share.
inline std::shared_ptr<const std::string> frame_server_message(std::string_view message) {
  std::string stream;
  append_server_message(stream, message);
  return std::make_shared<const std::string>(std::move(stream));
}

class MessageReader {
 public:
  void feed(std::string_view bytes);
  /// Removes `prefix` if it is all there. A fault if other bytes are.
  Result<bool> take_prefix(std::string_view prefix);
  /// The next message if it is all there, valid until the next `feed`. A length over `limit` is a
  /// fault as soon as it is read.
  Result<std::optional<std::string_view>> next(size_t limit);

 private:
  std::string buffer_;
  size_t consumed_ = 0;
};

}  // namespace hordewire
