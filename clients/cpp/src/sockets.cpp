#include "clients/cpp/src/sockets.h"

#ifdef __linux__
#include <netinet/udp.h>
#endif

#include <array>
#include <boost/asio/connect.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/ip/udp.hpp>
#include <boost/asio/ssl.hpp>
#include <boost/asio/write.hpp>
#include <memory_resource>

#include "base/host_port.h"
#include "base/limits.h"
#include "clients/cpp/src/trust.h"
#include "proto/wire/bytes.h"

namespace hordewire {

namespace asio = boost::asio;

/// What one read of a UDP socket can bring. It is too large for the stack of a game's thread.
using BurstBuffer = std::array<char, 64 * kKiB>;

struct Reactor::Context {
  BurstBuffer burst;
  /// Reads and writes that are under way live in this, so it must outlast `io`.
  std::pmr::unsynchronized_pool_resource operations;
  asio::io_context io{1};
  /// Without this guard the context would stop for good while a peer waits to reconnect.
  asio::executor_work_guard<asio::io_context::executor_type> work{io.get_executor()};
};

namespace {

using asio::ip::tcp;
using asio::ip::udp;
using boost::system::error_code;

constexpr int kUdpBufferBytes = 4 << 20;
/// Reads are limited, so that a poll ends even when the stream is faster than the client.
constexpr int kMaxReadsInPoll = 512;
constexpr int kBurstsInATurn = 16;

/// Where a peer's connections go, and how.
struct Destination {
  std::string server;
  std::string host;
  std::string port;
  bool is_a_name = false;
  std::vector<tcp::endpoint> endpoints;
  std::optional<asio::ssl::context> trust;
};

/// A completion handler that has Asio take its operation's memory from a pool.
template <class Handler>
struct Pooled : Handler {
  // NOLINTNEXTLINE(readability-identifier-naming): Asio looks for this name.
  using allocator_type = std::pmr::polymorphic_allocator<>;
  allocator_type get_allocator() const noexcept { return pool; }
  std::pmr::memory_resource* pool;
};

/// One connection. Its reads and writes hold it, and do nothing once it is closed.
class ServerLink : public std::enable_shared_from_this<ServerLink> {
 public:
  ServerLink(Reactor::Context& context, Destination& to, Endpoint& peer)
      : burst_(context.burst),
        operations_(context.operations),
        to_(to),
        peer_(peer),
        number_(peer.link_number()),
        resolver_(context.io),
        tcp_(context.io),
        udp_(context.io) {}

  bool is_current() const { return !closed_ && peer_.link_number() == number_; }

  /// A server may come back at another address. If its name cannot be looked up, the last is tried.
  void open() {
    if (!to_.is_a_name) return connect();
    resolver_.async_resolve(to_.host, to_.port, tcp::resolver::numeric_service,
                            [this, self = shared_from_this()](
                                error_code error, const tcp::resolver::results_type& found) {
                              if (!is_current()) return;
                              if (!error) to_.endpoints.assign(found.begin(), found.end());
                              to_.endpoints.empty() ? lose("cannot resolve", error) : connect();
                            });
  }

  void flush() {
    if (!open_) return;
    for (const std::string& datagram : peer_.take_datagrams()) send_datagram(datagram);
    send_bytes(peer_.take_bytes());
  }

  void close() {
    closed_ = true;
    error_code ignored;
    tcp_.close(ignored);
    udp_.close(ignored);
  }

 private:
  template <class Handler>
  Pooled<Handler> pooled(Handler handler) {
    return {std::move(handler), &operations_};
  }

  void connect() {
    asio::async_connect(
        tcp_, to_.endpoints,
        [this, self = shared_from_this()](error_code error, const tcp::endpoint& reached) {
          if (is_current()) error ? lose("cannot connect to", error) : shake_hands(reached);
        });
  }

  void lose(const std::string& what, error_code error) {
    const bool hung_up = error == asio::error::eof || error == asio::ssl::error::stream_truncated;
    report_loss(
        {FaultCode::kUnavailable, "",
         what + " " + to_.server + ": " + (hung_up ? "closed by the server" : error.message())});
  }
  void report_loss(const Fault& fault) { peer_.handle_loss(Clock::now(), fault); }

  void shake_hands(const tcp::endpoint& server) {
    error_code ignored;
    tcp_.set_option(tcp::no_delay(true), ignored);
    if (!to_.trust) return start(server);
    SSL* tls = tls_.emplace(tcp_, *to_.trust).native_handle();
    tls_->set_verify_mode(asio::ssl::verify_peer);
    const char* host = to_.host.c_str();
    if (X509_VERIFY_PARAM_set1_ip_asc(SSL_get0_param(tls), host) != 1 &&
        (SSL_set1_host(tls, host) != 1 || SSL_set_tlsext_host_name(tls, host) != 1)) {
      return peer_.handle_loss(
          Clock::now(),
          invalid("", in_quotes(host) + " is not a name that a certificate can have"));
    }
    tls_->async_handshake(asio::ssl::stream_base::client, [this, self = shared_from_this(),
                                                           server](error_code error) {
      if (!is_current()) return;
      if (!error) return start(server);
      const auto verdict = SSL_get_verify_result(tls_->native_handle());
      if (verdict == X509_V_OK) return lose("no TLS from", error);
      report_loss({FaultCode::kUnauthenticated, "",
                   "the certificate of " + to_.server +
                       " is not trusted: " + X509_verify_cert_error_string(verdict)});
    });
  }

  /// Without UDP the stream comes over TCP, so its errors are no failure.
  void start(const tcp::endpoint& server) {
    error_code ignored;
    open_ = true;
    udp_.connect({server.address(), server.port()}, ignored);
    udp_.non_blocking(true, ignored);
    udp_.set_option(udp::socket::receive_buffer_size(kUdpBufferBytes), ignored);
#ifdef UDP_GRO
    const int on = 1;
    setsockopt(udp_.native_handle(), IPPROTO_UDP, UDP_GRO, &on, sizeof on);
#endif
    read_stream();
    if (udp_.is_open()) read_datagrams();
    flush();
  }

  void read_stream() {
    const auto got = pooled([this, self = shared_from_this()](error_code error, size_t size) {
      if (!is_current()) return;
      if (error) return lose("lost the connection to", error);
      peer_.handle_bytes(Clock::now(), {input_.data(), size});
      if (is_current()) read_stream();
    });
    tls_ ? tls_->async_read_some(asio::buffer(input_), got)
         : tcp_.async_read_some(asio::buffer(input_), got);
  }

  void read_datagrams() {
    udp_.async_wait(udp::socket::wait_read, pooled([this, self = shared_from_this()](error_code) {
                      for (int reads = 0; is_current() && reads < kBurstsInATurn && read_burst();)
                        ++reads;
                      if (is_current()) read_datagrams();
                    }));
  }

#ifdef UDP_GRO
  /// The kernel may join datagrams of one length that came in a row, and then says which length.
  bool read_burst() {
    alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(int))> control;
    iovec payload{burst_.data(), burst_.size()};
    msghdr header{nullptr, 0, &payload, 1, control.data(), control.size(), 0};
    const ssize_t size = recvmsg(udp_.native_handle(), &header, 0);
    if (size < 0) return errno != EAGAIN;
    const cmsghdr* joined = CMSG_FIRSTHDR(&header);
    const size_t each = joined ? read_fixed<int>(&control[CMSG_LEN(0)]) : size;
    for (std::string_view rest(burst_.data(), size); !rest.empty() && is_current();
         rest.remove_prefix(std::min(each, rest.size()))) {
      peer_.handle_datagram(Clock::now(), rest.substr(0, each));
    }
    return true;
  }
#else
  bool read_burst() {
    error_code error;
    const size_t size = udp_.receive(asio::buffer(burst_), 0, error);
    if (!error) peer_.handle_datagram(Clock::now(), {burst_.data(), size});
    return error != asio::error::would_block;
  }
#endif

  void send_datagram(std::string_view datagram) {
    error_code ignored;
    udp_.send(asio::buffer(datagram), 0, ignored);
  }

  void send_bytes(std::string_view bytes) {
    queued_ += bytes;
    if (!sending_.empty() || queued_.empty()) return;
    sending_.swap(queued_);
    const auto sent = pooled([this, self = shared_from_this()](error_code error, size_t) {
      // The read fails too, but only after the server's goodbye, which says more.
      if (error || !is_current()) return;
      clear_for_reuse(sending_);
      send_bytes("");
    });
    tls_ ? asio::async_write(*tls_, asio::buffer(sending_), sent)
         : asio::async_write(tcp_, asio::buffer(sending_), sent);
  }

  BurstBuffer& burst_;
  std::pmr::memory_resource& operations_;
  Destination& to_;
  Endpoint& peer_;
  uint32_t number_;
  tcp::resolver resolver_;
  tcp::socket tcp_;
  std::optional<asio::ssl::stream<tcp::socket&>> tls_;
  udp::socket udp_;
  bool open_ = false;
  bool closed_ = false;
  std::string sending_;
  std::string queued_;
  std::array<char, 16 * kKiB> input_;
};

class AsioSockets final : public Sockets {
 public:
  AsioSockets(Reactor::Context& context, Endpoint& peer) : context_(context), peer_(peer) {}
  AsioSockets(const AsioSockets&) = delete;
  AsioSockets& operator=(const AsioSockets&) = delete;
  ~AsioSockets() override {
    if (link_) link_->close();
  }

  MaybeFault aim(const Client::Options& options) {
    const Result<HostPort> parts = parse_host_port(options.server);
    if (!parts) return parts.fault();
    to_.server = options.server;
    to_.host = parts->host;
    to_.port = parts->port;
    error_code error;
    const asio::ip::address address = asio::ip::make_address(to_.host, error);
    to_.is_a_name = error.failed();
    if (!error) to_.endpoints = {{address, parse_port(to_.port).value_or(0)}};
    if (!options.tls && options.ca_file.empty()) return {};
    asio::ssl::context& trust = to_.trust.emplace(asio::ssl::context::tls_client);
    SSL_CTX_set_min_proto_version(trust.native_handle(), TLS1_2_VERSION);
    if (options.ca_file.empty()) trust_system_certificates(trust.native_handle());
    if (options.ca_file.empty() || !trust.load_verify_file(options.ca_file, error)) return {};
    return invalid(printable(options.ca_file), "cannot be read as PEM certificates");
  }

  void flush() override {
    if (link_ && !link_->is_current()) std::exchange(link_, nullptr)->close();
    if (!link_ && peer_.link_number() != 0)
      (link_ = std::make_shared<ServerLink>(context_, to_, peer_))->open();
    if (link_) link_->flush();
  }

 private:
  Reactor::Context& context_;
  Endpoint& peer_;
  Destination to_;
  std::shared_ptr<ServerLink> link_;
};

}  // namespace

Reactor::Reactor() : context_(std::make_unique<Context>()) {}
Reactor::~Reactor() = default;

void Reactor::receive(Duration timeout) {
  if (timeout > Duration::zero()) context_->io.run_one_for(timeout);
  for (int reads = 0; reads < kMaxReadsInPoll && context_->io.poll_one() > 0; ++reads) {
  }
}

std::unique_ptr<Sockets> Sockets::open(Reactor& reactor, const Client::Options& options,
                                       Endpoint& peer) {
  auto sockets = std::make_unique<AsioSockets>(*reactor.context_, peer);
  if (const MaybeFault fault = sockets->aim(options)) peer.handle_loss(Clock::now(), *fault);
  sockets->flush();
  return sockets;
}

}  // namespace hordewire
