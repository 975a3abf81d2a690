#pragma once

// Clients that are written from the standards, and share no code with the server.

#include <optional>
#include <string>
#include <string_view>

#include "hordewire/v1/stream.pb.h"
#include "proto/schema/json.h"

namespace hordewire {

struct RawResponse {
  /// 0 if the connection ended first.
  int status = 0;
  std::string head;
  std::string body;
  Json json() const { return Json::parse(body); }
  std::string error() const { return json()["error"]["message"]; }
};

/// A blocking TCP connection to an IPv4 HOST:PORT. A read throws after a minute of silence.
class RawSocket {
 public:
  explicit RawSocket(const std::string& address);
  RawSocket(const RawSocket&) = delete;
  RawSocket& operator=(const RawSocket&) = delete;
  ~RawSocket();

  void send(std::string_view bytes) const;
  /// Fewer only at the end.
  std::string read(size_t count);
  /// Throws away what has come, without waiting, and returns how much that was.
  size_t skip_waiting() const;
  RawResponse read_response();
  /// `line` is a method and a target, and each of `headers` ends with CRLF.
  RawResponse request(std::string_view line, std::string_view body = "",
                      std::string_view headers = "");

 private:
  bool fill();

  std::string address_;
  int descriptor_;
  std::string buffer_;
};

inline std::string bearer(const std::string& token) {
  return token.empty() ? "" : "Authorization: Bearer " + token + "\r\n";
}

class RawWebSocket {
 public:
  explicit RawWebSocket(const std::string& address, std::string_view headers = "");

  /// `first_byte` has the final bit and the opcode.
  void send_frame(std::string_view payload, uint8_t first_byte = 0x82) const;
  void send(const v1::ClientMessage& message) const { send_frame(message.SerializeAsString()); }
  /// Says hello, and returns the answer.
  v1::ServerMessage greet(const std::string& token = "", bool watch = false);
  /// Nothing once it is closed. Pings are answered.
  std::optional<v1::ServerMessage> receive();

  RawSocket socket;
  RawResponse upgrade;
  int close_status = 0;
  size_t longest_frame = 0;
};

}  // namespace hordewire
