#include "server/net/udp_socket.h"

#include <fmt/format.h>
#include <netinet/in.h>
#include <netinet/udp.h>
#include <sys/socket.h>
#include <unistd.h>

#include <boost/asio/ip/v6_only.hpp>
#include <boost/asio/post.hpp>
#include <cstring>

namespace hordewire {
namespace {

/// The system's default holds about 256 datagrams.
constexpr int kUdpBufferBytes = 4 << 20;
/// Batches are limited, so that a flood of datagrams leaves time for everything else.
constexpr int kBatchesInATurn = 16;
/// Between these many datagrams a second the socket is read after pauses. Any more would pile up.
constexpr auto kBusyPause = std::chrono::milliseconds(3);
constexpr double kBusyRate = 5000;
constexpr double kFloodRate =
    0.5 * kBatchesInATurn * UdpSocket::kBatchSize * 1000 / kBusyPause.count();
constexpr auto kCountedFor = std::chrono::milliseconds(200);
/// Linux takes at most 64, and 64 KiB.
constexpr size_t kMostInABurst = 48;
static_assert(kMostInABurst * kMaxDatagramBytes < 63 * kKiB);

/// What an `Address` holds. An IPv4 socket uses the start of each part.
struct Ends {
  sockaddr_in6 peer;
  in6_pktinfo local;
};
static_assert(sizeof(in_pktinfo) <= sizeof(in6_pktinfo));

struct alignas(cmsghdr) Control {
  std::array<char, CMSG_SPACE(sizeof(in6_pktinfo)) + CMSG_SPACE(sizeof(uint16_t))> bytes{};
};

/// Returns the datagram's local address, in the form that makes a reply leave from there.
in6_pktinfo local_end_of(const msghdr& received) {
  in6_pktinfo local{};
  if (const cmsghdr* info = CMSG_FIRSTHDR(&received); info && info->cmsg_level == IPPROTO_IP) {
    in_pktinfo got{};
    std::memcpy(&got, CMSG_DATA(info), sizeof got);
    const in_pktinfo reply_from{.ipi_spec_dst = got.ipi_spec_dst};
    std::memcpy(&local, &reply_from, sizeof reply_from);
  } else if (info) {
    std::memcpy(&local.ipi6_addr, CMSG_DATA(info), sizeof local.ipi6_addr);
  }
  return local;
}

/// Holds all that the header of an outgoing message points at, but its bytes.
struct Envelope {
  msghdr address(const Address& to, std::string_view bytes, size_t each) {
    std::memcpy(&ends, to.data(), sizeof ends);
    payload = {const_cast<char*>(bytes.data()), bytes.size()};
    msghdr header{&ends.peer, sizeof ends.peer, &payload, 1, control.bytes.data(), 0, 0};
    const auto attach = [&](int level, int type, const void* data, size_t size) {
      const cmsghdr head{.cmsg_len = CMSG_LEN(size), .cmsg_level = level, .cmsg_type = type};
      std::memcpy(&control.bytes[header.msg_controllen], &head, sizeof head);
      std::memcpy(&control.bytes[header.msg_controllen + CMSG_LEN(0)], data, size);
      header.msg_controllen += CMSG_SPACE(size);
    };
    ends.peer.sin6_family == AF_INET6
        ? attach(IPPROTO_IPV6, IPV6_PKTINFO, &ends.local, sizeof(in6_pktinfo))
        : attach(IPPROTO_IP, IP_PKTINFO, &ends.local, sizeof(in_pktinfo));
    const auto segment = static_cast<uint16_t>(each);
    if (bytes.size() > each) attach(IPPROTO_UDP, UDP_SEGMENT, &segment, sizeof segment);
    return header;
  }

  Ends ends{};
  Control control;
  iovec payload{};
};

}  // namespace

UdpSocket::~UdpSocket() {
  if (handle_ >= 0 && !socket_.is_open()) close(handle_);
}

void UdpSocket::bind(const tcp::endpoint& endpoint) {
  const asio::ip::udp::endpoint local(endpoint.address(), endpoint.port());
  const bool v6 = local.address().is_v6();
  socket_.close();
  handle_ = -1;
  socket_.open(local.protocol());
  if (v6) socket_.set_option(asio::ip::v6_only(false));
  const int on = 1;
  if (setsockopt(socket_.native_handle(), v6 ? IPPROTO_IPV6 : IPPROTO_IP,
                 v6 ? IPV6_RECVPKTINFO : IP_PKTINFO, &on, sizeof on) != 0) {
    throw boost::system::system_error(errno, boost::system::system_category());
  }
  const int off = 0;  // Kernels before 4.18 do not know the option.
  takes_bursts_ =
      setsockopt(socket_.native_handle(), IPPROTO_UDP, UDP_SEGMENT, &off, sizeof off) == 0;
  socket_.bind(local);
  protocol_ = local.protocol();
  handle_ = socket_.native_handle();
  socket_.non_blocking(true);
  socket_.set_option(asio::socket_base::receive_buffer_size(kUdpBufferBytes));
  socket_.set_option(asio::socket_base::send_buffer_size(kUdpBufferBytes));
}

std::optional<std::string> UdpSocket::shortage() const {
  asio::socket_base::receive_buffer_size receiving;
  asio::socket_base::send_buffer_size sending;
  socket_.get_option(receiving);
  socket_.get_option(sending);
  const int least = std::min(receiving.value(), sending.value());
  if (least >= kUdpBufferBytes) return {};
  return fmt::format(
      "the system allows UDP buffers of only {} KiB, so datagrams are lost under load; set "
      "net.core.rmem_max and net.core.wmem_max to {}",
      least / 1024, kUdpBufferBytes);
}

void UdpSocket::receive(Receiver receiver) {
  receiver_ = std::move(receiver);
  wait();
}

// Waking for each of many datagrams would cost more than reading it, so a busy socket is read at
// intervals.
void UdpSocket::wait() {
  const auto read = [this](error_code error) {
    if (error == asio::error::operation_aborted) return;
    read_waiting();
    wait();
  };
  if (!is_busy()) {
    if (!socket_.is_open()) socket_.assign(protocol_, handle_);
    return socket_.async_wait(asio::socket_base::wait_read, read);
  }
  // The event loop would wake for a socket that it holds, even with nothing waiting on it.
  if (socket_.is_open()) socket_.release();
  pause_.expires_after(kBusyPause);
  pause_.async_wait(read);
}

bool UdpSocket::is_busy() {
  const Instant now = Clock::now();
  if (now - counted_from_ < kCountedFor) return was_busy_;
  const double rate =
      static_cast<double>(std::exchange(received_, 0)) / to_seconds(now - counted_from_);
  counted_from_ = now;
  return was_busy_ = kBusyRate < rate && rate < kFloodRate;
}

void UdpSocket::read_waiting() {
  for (int i = 0; i < kBatchesInATurn && receive_batch() == kBatchSize; ++i) {
  }
}

size_t UdpSocket::receive_batch() {
  struct Landing {
    std::array<char, kMaxDatagramBytes + 1> bytes;  // One over, so that a longer one shows.
    sockaddr_in6 peer;
    Control control;
    iovec payload;
  };
  std::array<Landing, kBatchSize> landings;
  std::array<mmsghdr, kBatchSize> headers;
  for (size_t i = 0; i < kBatchSize; ++i) {
    auto& [bytes, peer, control, payload] = landings[i];
    peer = {};
    payload = {bytes.data(), bytes.size()};
    headers[i] = {{&peer, sizeof peer, &payload, 1, control.bytes.data(), control.bytes.size(), 0}};
  }
  const size_t count = std::max(recvmmsg(handle_, headers.data(), kBatchSize, 0, nullptr), 0);
  for (size_t i = 0; i < count; ++i) {
    const Ends ends{landings[i].peer, local_end_of(headers[i].msg_hdr)};
    batch_[i].from.assign(reinterpret_cast<const char*>(&ends), sizeof ends);
    batch_[i].bytes = {landings[i].bytes.data(), headers[i].msg_len};
    counters_.udp.received_bytes += headers[i].msg_len;
  }
  received_ += count;
  receiver_(std::span(batch_).first(count));
  return count;
}

void UdpSocket::send(const Address& to, std::string_view datagram) {
  if (takes_bursts_ && waiting_ > 0 && bursts_[waiting_ - 1].has_room_for(to, datagram.size())) {
    bursts_[waiting_ - 1].bytes += datagram;
  } else {
    if (waiting_ == bursts_.size()) flush();
    Burst& burst = bursts_[waiting_++];
    burst.to = to;
    burst.bytes = datagram;
    burst.each = datagram.size();
  }
  if (std::exchange(flush_posted_, true)) return;
  asio::post(socket_.get_executor(), [this] {
    flush_posted_ = false;
    flush();
  });
}

bool UdpSocket::Burst::has_room_for(const Address& address, size_t size) const {
  return size <= each && bytes.size() % each == 0 && bytes.size() / each < kMostInABurst &&
         address == to;
}

// Some network cards, tunnels and routes refuse bursts, and say so only when they are given one.
void UdpSocket::flush() {
  for (auto left = std::span(bursts_).first(std::exchange(waiting_, 0)); !left.empty();) {
    const size_t taken = transmit(left);
    const Burst& first = left.front();
    for (size_t at = 0; taken == 0 && at < first.bytes.size(); at += first.each) {
      const Burst single{first.to, first.bytes.substr(at, first.each), first.each};
      if (transmit({&single, 1}) == 0) counters_.drop("datagram_unsent");
    }
    left = left.subspan(std::max<size_t>(taken, 1));
  }
}

size_t UdpSocket::transmit(std::span<const Burst> bursts) {
  std::array<Envelope, kBatchSize> envelopes;
  std::array<mmsghdr, kBatchSize> headers;
  for (size_t i = 0; i < bursts.size(); ++i)
    headers[i] = {envelopes[i].address(bursts[i].to, bursts[i].bytes, bursts[i].each)};
  const size_t taken = std::max(sendmmsg(handle_, headers.data(), bursts.size(), 0), 0);
  for (const Burst& burst : bursts.first(taken)) counters_.udp.sent_bytes += burst.bytes.size();
  return taken;
}

}  // namespace hordewire
