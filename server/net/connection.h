#pragma once

#include <array>
#include <functional>
#include <memory>

#include "server/net/stream.h"
#include "server/session/session.h"

namespace hordewire {

/// One protocol, spoken on a connection. It holds the connection, and so do its reads and writes.
class ProtocolHandler {
 public:
  virtual ~ProtocolHandler() = default;
  /// Call this several times a second.
  virtual void handle_time() = 0;
  /// The server calls this when its keys have changed.
  virtual void check_token() = 0;
  /// Tells the client why, if the protocol allows, and then hangs up.
  virtual void close(const Fault& reason) = 0;
  /// The connection calls this when it has ended.
  virtual void stop() = 0;
  virtual Session* session() { return nullptr; }
};

/// A TCP connection. Its first bytes say which protocol takes it over.
class Connection : public std::enable_shared_from_this<Connection> {
 public:
  /// What the server does for it.
  struct Owner {
    Hub& hub;
    /// This is null if the server has no certificate.
    std::shared_ptr<TlsIdentity> tls;
    std::function<void(const Address&, std::string_view)> send_datagram;
    /// Each of these is called at most once for a connection.
    std::function<void(Connection&)> on_known;
    std::function<void(Connection&)> on_end;
  };

  /// With a `refusal`, the client is told it in its own protocol and nothing else.
  Connection(const Owner& of, tcp::socket socket, uint32_t number, asio::ip::address from,
             MaybeFault refusal);

  void start();
  void hand_to(std::shared_ptr<ProtocolHandler> handler) { handler_ = std::move(handler); }
  /// Returns null until the protocol is known, and after the end.
  ProtocolHandler* handler() const { return handler_.get(); }
  void handle_time();
  void close(const Fault& reason);
  /// Gives the client a moment to read what was sent, and then ends. Closing on unread input would
  /// reset the connection, and lose that.
  void linger();
  void end();
  bool has_ended() const { return ended_; }

  /// Notes that the client is a backend, or has been admitted to a room.
  void note_known();
  bool is_known() const { return known_; }
  Instant opened_at() const { return opened_at_; }
  const MaybeFault& refusal() const { return refusal_; }
  /// Why a token may not travel on it, if there is a reason.
  MaybeFault insecurity() const;

  const Owner& owner;
  const uint32_t id;
  const asio::ip::address peer;
  Stream stream;
  std::array<char, 16 * kKiB> input;

 private:
  void choose_protocol();
  void refuse_tls();

  MaybeFault refusal_;
  Instant opened_at_ = Clock::now();
  std::optional<Instant> lingering_since_;
  std::shared_ptr<ProtocolHandler> handler_;
  bool known_ = false;
  bool ended_ = false;
};

// Each takes a connection over. `first` has been read from it already.
void serve_native(const std::shared_ptr<Connection>& connection, std::string_view first);
void serve_http(const std::shared_ptr<Connection>& connection, std::string_view first);

}  // namespace hordewire
