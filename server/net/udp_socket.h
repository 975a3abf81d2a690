#pragma once

#include <boost/asio/ip/udp.hpp>
#include <functional>
#include <span>

#include "server/hub/counters.h"
#include "server/net/asio.h"
#include "server/session/udp_path.h"

namespace hordewire {

/// The server's UDP socket. An `Address` holds both ends, so that a reply leaves from the address
/// that the client wrote to: a client's socket, or its NAT, drops one from any other.
class UdpSocket {
 public:
  static constexpr size_t kBatchSize = 16;
  struct Datagram {
    Address from;
    std::string_view bytes;
  };
  /// It is given at most `kBatchSize`, which are good until it returns.
  using Receiver = std::function<void(std::span<const Datagram>)>;

  UdpSocket(asio::io_context& context, Counters& counters)
      : socket_(context), counters_(counters) {}

  /// Throws `boost::system::system_error`.
  void bind(const tcp::endpoint& endpoint);
  /// What to tell the operator, if its buffers are smaller than it asked for.
  std::optional<std::string> shortage() const;
  void receive(Receiver receiver);
  /// Gives the receiver what has come, without waiting for the event loop's turn.
  void read_waiting();
  /// The datagram leaves when the present task ends, at the latest. One that cannot be sent at once
  /// is as good as lost.
  void send(const Address& to, std::string_view datagram);

 private:
  void wait();
  size_t receive_batch();
  bool joins_burst(const Address& to, size_t bytes) const;
  void flush();
  bool transmit(std::string_view bytes, size_t each);

  asio::ip::udp::socket socket_;
  Counters& counters_;
  Receiver receiver_;
  /// The batch is kept only for its memory.
  std::array<Datagram, kBatchSize> batch_;

  /// Datagrams for one address, all as long as the first but for a shorter last one. The kernel
  /// takes such a run for little more than the price of one.
  std::string burst_;
  Address burst_to_;
  size_t burst_each_ = 0;
  bool takes_bursts_ = false;
  bool flush_posted_ = false;
};

}  // namespace hordewire
