#pragma once

// A reliable connection carries messages, each after its length as a varint.

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "base/result.h"
#include "proto/wire/protocol.h"

namespace hordewire {

/// Bytes that are encoded once and sent to many.
using SharedBlock = std::shared_ptr<const std::string>;
inline SharedBlock to_block(std::string bytes) {
  return std::make_shared<const std::string>(std::move(bytes));
}

inline constexpr size_t kMaxPartBytes = kMaxServerMessageBytes - 16;

void append_message(std::string& stream, std::string_view message);

/// Appends a piece of a serialised `ServerMessage` as `Part`s. Each ends with its data.
void append_parts(std::string& stream, std::string_view piece, bool last);

/// A serialised `ServerMessage`, in parts if it is too long to travel whole.
SharedBlock frame_server_message(std::string_view message);

class MessageReader {
 public:
  void feed(std::string_view bytes);
  /// Removes `prefix` if it is all there. A fault if other bytes are.
  Result<bool> take_prefix(std::string_view prefix);
  /// The next message if it is all there, valid until the next `feed`. A length over `limit` is a
  /// fault as soon as it is read.
  Result<std::optional<std::string_view>> next(size_t limit);
  /// Hands over the storage of the last message, which then stays valid for as long as that does.
  SharedBlock release();

 private:
  std::string buffer_;
  size_t consumed_ = 0;
};

}  // namespace hordewire
