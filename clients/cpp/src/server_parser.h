#pragma once

#include <google/protobuf/arena.h>

#include <string_view>
#include <vector>

#include "hordewire/v1/stream.pb.h"

namespace hordewire {

/// Parses what a server sends into storage that it keeps, so that a game's frame does not allocate.
class ServerParser {
 public:
  /// Takes at once what a busy stream needs, and would otherwise grow to over many seconds.
  void preallocate();

  /// The result is null if the bytes are malformed, and is valid until the next call.
  const v1::ServerDatagram* parse_datagram(std::string_view bytes);
  /// Returns whether the bytes of a `ServerMessage` hold a frame and nothing else. Such a message
  /// is also a `ServerDatagram`, and parsing it as one reuses the storage of its blocks.
  static bool is_only_a_frame(std::string_view bytes);

  /// A parsed `ServerMessage`. Only one at a time may have a parser's storage.
  class Message {
   public:
    /// With no parser it allocates.
    Message(std::string_view bytes, ServerParser* parser);
    /// Returns null if the bytes were malformed.
    const v1::ServerMessage* get() const { return message_; }

   private:
    google::protobuf::Arena arena_;
    v1::ServerMessage* message_;
  };

 private:
  v1::ServerDatagram datagram_;
  std::vector<char> arena_block_;
};

}  // namespace hordewire
