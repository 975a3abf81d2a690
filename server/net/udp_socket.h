#pragma once

#include <boost/asio/ip/udp.hpp>
#include <boost/asio/steady_timer.hpp>
#include <functional>
#include <span>

#include "base/time.h"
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
      : socket_(context), pause_(context), counters_(counters) {}
  UdpSocket(const UdpSocket&) = delete;
  UdpSocket& operator=(const UdpSocket&) = delete;
  ~UdpSocket();

  /// Throws `boost::system::system_error`.
  void bind(const tcp::endpoint& endpoint);
  /// What to tell the operator, if its buffers are smaller than it asked for. Ask before `receive`.
  std::optional<std::string> shortage() const;
  void receive(Receiver receiver);
  /// Gives the receiver what has come, without waiting for the event loop's turn.
  void read_waiting();
  /// The datagram leaves when the present task ends, at the latest. One that cannot be sent at once
  /// is as good as lost.
  void send(const Address& to, std::string_view datagram);

 private:
  /// Datagrams for one address, all as long as the first but for a shorter last one. The kernel
  /// takes such a run for little more than the price of one.
  struct Burst {
    bool has_room_for(const Address& address, size_t size) const;

    Address to;
    std::string bytes;
    size_t each = 0;
  };

  void wait();
  bool is_busy();
  size_t receive_batch();
  void flush();
  /// Returns how many of the first bursts the kernel has taken.
  size_t transmit(std::span<const Burst> bursts);

  /// While it is busy the socket is only `handle_`.
  asio::ip::udp::socket socket_;
  asio::ip::udp protocol_ = asio::ip::udp::v4();
  int handle_ = -1;
  asio::steady_timer pause_;
  Counters& counters_;
  Receiver receiver_;
  /// The datagrams that have come since that time, and whether there were many just before.
  size_t received_ = 0;
  Instant counted_from_;
  bool was_busy_ = false;
  /// The batch is kept only for its memory.
  std::array<Datagram, kBatchSize> batch_;

  /// The first `waiting_` of these go to the kernel in one call.
  std::array<Burst, kBatchSize> bursts_;
  size_t waiting_ = 0;
  bool takes_bursts_ = false;
  bool flush_posted_ = false;
};

}  // namespace hordewire
