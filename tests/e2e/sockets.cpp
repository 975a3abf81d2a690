#include "tests/e2e/sockets.h"

#include <arpa/inet.h>
#include <fmt/format.h>
#include <sys/socket.h>
#include <unistd.h>

namespace hordewire {

RawSocket::RawSocket(const std::string& address)
    : address_(address), descriptor_(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
  const size_t colon = address.rfind(':');
  sockaddr_in to{AF_INET, htons(std::stoi(address.substr(colon + 1)))};
  inet_pton(AF_INET, address.substr(0, colon).c_str(), &to.sin_addr);
  const timeval patience{60, 0};
  setsockopt(descriptor_, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
  if (connect(descriptor_, reinterpret_cast<const sockaddr*>(&to), sizeof to) != 0) {
    throw std::runtime_error("cannot connect to " + address);
  }
}

RawSocket::~RawSocket() { close(descriptor_); }

void RawSocket::send(std::string_view bytes) const {
  ::send(descriptor_, bytes.data(), bytes.size(), MSG_NOSIGNAL);
}

bool RawSocket::fill() {
  std::array<char, 65536> chunk;
  const ssize_t size = recv(descriptor_, chunk.data(), chunk.size(), 0);
  if (size < 0 && errno == EAGAIN) throw std::runtime_error("the server said nothing");
  if (size > 0) buffer_.append(chunk.data(), size);
  return size > 0;
}

std::string RawSocket::read(size_t count) {
  while (buffer_.size() < count && fill()) {
  }
  std::string bytes = buffer_.substr(0, count);
  buffer_.erase(0, count);
  return bytes;
}

size_t RawSocket::skip_waiting() const {
  return std::max<ssize_t>(recv(descriptor_, nullptr, 1 << 26, MSG_DONTWAIT | MSG_TRUNC), 0);
}

RawResponse RawSocket::read_response() {
  while (buffer_.find("\r\n\r\n") == std::string::npos) {
    if (!fill()) return {};
  }
  RawResponse response{.head = read(buffer_.find("\r\n\r\n") + 4)};
  response.status = std::stoi(response.head.substr(9));
  const size_t length = response.head.find("Content-Length: ");
  if (length != std::string::npos)
    response.body = read(std::stoul(response.head.substr(length + 16)));
  return response;
}

RawResponse RawSocket::request(std::string_view line, std::string_view body,
                               std::string_view headers) {
  const std::string host =
      headers.find("Host:") == std::string_view::npos ? "Host: " + address_ + "\r\n" : "";
  send(fmt::format("{} HTTP/1.1\r\n{}Content-Length: {}\r\n{}\r\n{}", line, host, body.size(),
                   headers, body));
  return read_response();
}

RawWebSocket::RawWebSocket(const std::string& address, std::string_view headers)
    : socket(address),
      upgrade(socket.request(
          "GET /v1/stream", "",
          "Connection: Upgrade\r\nUpgrade: websocket\r\nSec-WebSocket-Version: 13\r\n"
          "Sec-WebSocket-Key: AAECAwQFBgcICQoLDA0ODw==\r\n" +
              std::string(headers))) {}

void RawWebSocket::send_frame(std::string_view payload, uint8_t first_byte) const {
  const int length_bytes = payload.size() < 126 ? 0 : payload.size() < 65536 ? 2 : 8;
  std::string frame{static_cast<char>(first_byte),
                    static_cast<char>(0x80 | (length_bytes == 0   ? payload.size()
                                              : length_bytes == 2 ? 126
                                                                  : 127))};
  for (int i = length_bytes; i-- > 0;) frame += static_cast<char>(payload.size() >> (8 * i));
  // Under a sanitizer, masking a long one would take as long as a client may be silent.
  if (length_bytes == 8) return socket.send(frame.append(4, '\0').append(payload));
  const std::string mask = "mask";
  frame += mask;
  for (size_t i = 0; i < payload.size(); ++i) frame += static_cast<char>(payload[i] ^ mask[i % 4]);
  socket.send(frame);
}

v1::ServerMessage RawWebSocket::greet(const std::string& token, bool watch) {
  v1::ClientMessage message;
  message.mutable_hello()->set_protocol_version(1);
  message.mutable_hello()->set_token(token);
  if (watch) message.mutable_hello()->mutable_watch()->set_encoding(v1::ENCODING_PLAIN);
  send(message);
  return receive().value();
}

std::optional<v1::ServerMessage> RawWebSocket::receive() {
  const auto number = [](std::string_view bytes) {
    size_t value = 0;
    for (const char byte : bytes) value = value << 8 | static_cast<uint8_t>(byte);
    return value;
  };
  for (std::string head; (head = socket.read(2)).size() == 2;) {
    size_t size = head[1] & 0x7f;
    if (size >= 126) size = number(socket.read(size == 126 ? 2 : 8));
    const std::string payload = socket.read(size);
    longest_frame = std::max(longest_frame, size);
    if (head[0] == '\x89') {
      send_frame(payload, 0x8a);
    } else if (head[0] == '\x88') {
      close_status = static_cast<int>(number(payload.substr(0, 2)));
      break;
    } else if (v1::ServerMessage message; head[0] == '\x82' && message.ParseFromString(payload)) {
      if (!message.has_ping()) return message;  // On a slow machine one may come at any time.
    } else {
      throw std::runtime_error("not one whole message in a binary frame");
    }
  }
  return {};
}

}  // namespace hordewire
