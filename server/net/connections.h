#pragma once

#include <functional>
#include <map>
#include <memory>
#include <span>
#include <unordered_map>

#include "server/net/connection.h"
#include "server/net/udp_socket.h"

namespace hordewire {

/// The open connections: who may have one, and whose each datagram is.
class Connections {
 public:
  /// So many connections over a limit are told why. Any more are closed unread.
  static constexpr size_t kMostRefused = 128;

  Connections(Hub& hub, UdpSocket& udp);
  Connections(const Connections&) = delete;
  Connections& operator=(const Connections&) = delete;

  /// The identity is used for the connections that open from now on.
  void set_tls(std::shared_ptr<TlsIdentity> identity) { owner_.tls = std::move(identity); }
  void admit(tcp::socket socket);
  void deliver(std::span<const UdpSocket::Datagram> batch);
  /// `visit` may end the connection.
  void for_each(const std::function<void(Connection&)>& visit);
  void handle_time();
  bool empty() const { return by_id_.empty(); }

 private:
  struct Sender {
    uint32_t id = 0;
    Session* session = nullptr;
  };

  Session* session_of(uint32_t id);
  bool is_full() const;
  void evict_unauthenticated();
  MaybeFault check_capacity_for(const asio::ip::address& peer) const;
  void forget_unauthenticated(const Connection& connection);
  void forget(const Connection& connection);

  Hub& hub_;
  Connection::Owner owner_;
  std::unordered_map<uint32_t, std::shared_ptr<Connection>> by_id_;
  /// Those who have lately sent datagrams, by the low bits of their ids. Finding one in the map
  /// takes five misses in the cache.
  std::vector<Sender> senders_ = std::vector<Sender>(8192);
  uint64_t turns_ = 0;
  /// Counts, for each address, the connections that have shown no token.
  std::map<asio::ip::address, size_t> unauthenticated_;
  size_t refused_ = 0;
};

}  // namespace hordewire
