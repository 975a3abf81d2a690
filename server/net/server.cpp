#include "server/net/server.h"

#include <spdlog/spdlog.h>

#include "base/host_port.h"
#include "server/access/token.h"
#include "server/net/agones.h"
#include "server/net/connections.h"
#include "server/net/thread_host.h"

// After the headers above, which make up for what these leave out.
#include <boost/asio/ip/v6_only.hpp>
#include <boost/asio/signal_set.hpp>
#include <boost/asio/steady_timer.hpp>

namespace hordewire {
namespace {

constexpr auto kClockPeriod = std::chrono::milliseconds(100);
/// A signal that comes sooner after the first is a copy, as when a shell passes Ctrl-C on.
constexpr auto kImpatience = std::chrono::seconds(1);
constexpr auto kTrimPeriod = std::chrono::seconds(1);
constexpr auto kGoodbyeTime = std::chrono::milliseconds(500);
constexpr auto kAgonesGoodbyeTime = std::chrono::seconds(3);
/// The process needs this many descriptors beside those of the connections that it serves.
constexpr size_t kSpareDescriptors = Connections::kMostRefused + 64;

class AsioServer final : public Server {
 public:
  AsioServer(Settings settings, SecretFiles secrets)
      : secrets_(std::move(secrets)),
        host_(context_, !settings.state_dir.empty(), [this] { udp_.read_waiting(); }),
        hub_(host_, std::move(settings)) {}
  AsioServer(const AsioServer&) = delete;
  AsioServer& operator=(const AsioServer&) = delete;
  // Sessions refer to rooms, and rooms to the threads: so they go in that order.
  ~AsioServer() override {
    connections_.for_each([](Connection& connection) { connection.end(); });
    hub_.shut_down();
    host_.finish();
  }

  MaybeFault read_secrets() {
    std::vector<std::string> keys;
    for (const std::string& file : secrets_.keys) {
      Result<std::string> key = read_key(file);
      if (!key) return key.fault();
      keys.push_back(std::move(*key));
    }
    if (!secrets_.tls_cert.empty()) {
      const auto identity = load_tls_identity(secrets_.tls_cert, secrets_.tls_key);
      if (!identity) return identity.fault();
      connections_.set_tls(*identity);
    }
    if (!keys.empty()) hub_.set_keys(std::move(keys));
    return {};
  }

  MaybeFault bind(const std::string& address) {
    const Result<tcp::endpoint> endpoint = resolve(address);
    if (!endpoint) return endpoint.fault();
    error_code error = bind(*endpoint);
    // A port that the system picks for TCP may be taken for UDP.
    for (int retry = 0; error && endpoint->port() == 0 && retry < 16; ++retry)
      error = bind(*endpoint);
    if (!error) return {};
    const bool no_v6 = error == asio::error::address_family_not_supported;
    return Fault{FaultCode::kUnavailable, "",
                 fmt::format("cannot listen on {}: {}", address,
                             no_v6 ? "this host has no IPv6; try 0.0.0.0" : error.message())};
  }

  std::string address() const override {
    const tcp::endpoint bound = acceptor_.local_endpoint();
    const std::string host = bound.address().to_string();
    return fmt::format("{}:{}", bound.address().is_v6() ? "[" + host + "]" : host, bound.port());
  }
  bool is_loopback() const override { return acceptor_.local_endpoint().address().is_loopback(); }
  Hub& hub() override { return hub_; }

  void catch_signals() override {
    for (const int signal : {SIGINT, SIGTERM}) signals_.add(signal);
    await_signal();
  }

  MaybeFault run(const Supervision& supervision) override {
    if (const auto shortage = udp_.shortage()) spdlog::warn("{}", *shortage);
    drain_ = supervision.drain;
    exit_when_empty_ = supervision.exit_when_empty;
    dropped_log_lines_ = supervision.dropped_log_lines;
    if (supervision.first_room_timeout)
      first_room_due_ = Clock::now() + *supervision.first_room_timeout;
    if (supervision.agones_port) agones_.emplace(context_, *supervision.agones_port);
    accept();
    udp_.receive(
        [this](std::span<const UdpSocket::Datagram> batch) { connections_.deliver(batch); });
    keep_time();
    context_.run();

    spdlog::info("shutting down");
    context_.restart();
    hub_.shut_down();
    // The sockets stay open meanwhile, for the last replies and for probes to find it not ready.
    while (!hub_.has_shut_down()) context_.run_one();
    acceptor_.close();
    connections_.for_each([](Connection& connection) { connection.close(shutting_down()); });
    run_until(kGoodbyeTime, [this] { return connections_.empty(); });
    if (agones_) {  // Last, since Agones then deletes the pod.
      agones_->shut_down();
      run_until(kAgonesGoodbyeTime, [this] { return agones_->has_shut_down(); });
    }
    if (hub_.rooms().count_stuck() == 0) return failure_;
    // A thread cannot be stopped, and the journal has all that its room has acknowledged.
    spdlog::error("not waiting for a room that is stuck");
    std::_Exit(EXIT_FAILURE);
  }

 private:
  void run_until(Duration limit, const std::function<bool()>& done) {
    const Instant give_up = Clock::now() + limit;
    while (!done() && Clock::now() < give_up) context_.run_one_until(give_up);
  }

  Result<tcp::endpoint> resolve(const std::string& address) {
    const Result<HostPort> parts = parse_host_port(address);
    if (!parts) return parts.fault();
    error_code error;
    const auto found = tcp::resolver(context_).resolve(parts->host, parts->port,
                                                       tcp::resolver::numeric_service, error);
    if (error) return invalid("", "cannot resolve " + address + ": " + error.message());
    tcp::endpoint endpoint = *found.begin();
    for (const auto& entry : found) {
      if (entry.endpoint().address().is_v4()) endpoint = entry;
    }
    return endpoint;
  }

  error_code bind(const tcp::endpoint& endpoint) {
    try {
      acceptor_ = tcp::acceptor(context_, endpoint.protocol());
      acceptor_.set_option(tcp::acceptor::reuse_address(true));
      if (endpoint.address().is_v6()) acceptor_.set_option(asio::ip::v6_only(false));
      acceptor_.bind(endpoint);
      acceptor_.listen();
      udp_.bind(acceptor_.local_endpoint());
      return {};
    } catch (const boost::system::system_error& failure) {
      return failure.code();
    }
  }

  /// Each signal goes one step further: to draining, to storing the rooms, and to the end.
  void handle_stop_signal(int signal) {
    if (signalled_at_ && Clock::now() < *signalled_at_ + kImpatience) return;
    const bool is_first = !std::exchange(signalled_at_, Clock::now());
    if (!hub_.is_ready() && !is_first) {
      spdlog::warn("a second signal, so not waiting for the disk");
      std::_Exit(EXIT_FAILURE);
    }
    if (is_first && signal == SIGTERM && drain_ > Duration()) {
      spdlog::info("draining: no new room is made, and the open ones have {:g} s",
                   to_seconds(drain_));
      hub_.rooms().drain();
    } else if (hub_.is_ready()) {
      context_.stop();
    }
  }

  void await_signal() {
    signals_.async_wait([this](error_code, int signal) {
      if (signal != SIGHUP) {
        handle_stop_signal(signal);
      } else if (const MaybeFault fault = read_secrets()) {
        spdlog::error("the old keys and certificate stay in use: {}", fault->text());
      } else {
        spdlog::info("read the keys and certificate again");
        connections_.for_each([](Connection& connection) {
          if (connection.handler()) connection.handler()->check_token();
        });
      }
      await_signal();
    });
  }

  void accept() {
    accepting_ = true;
    acceptor_.async_accept([this](error_code error, tcp::socket socket) {
      accepting_ = false;
      if (!acceptor_.is_open()) return;
      // Trying again at once would spin while descriptors are short, so the clock does it.
      if (error) return hub_.counters.drop("not_accepted");
      connections_.admit(std::move(socket));
      accept();
    });
  }

  void end_if_unwanted() {
    const Rooms& rooms = hub_.rooms();
    if (rooms.is_draining()) {
      if (rooms.have_ended() || Clock::now() > *signalled_at_ + drain_) context_.stop();
    } else if (exit_when_empty_ && rooms.have_ended() && rooms.count_failed() > 0) {
      // A scheduler then starts it again, which brings a stored room back.
      failure_ = {FaultCode::kUnavailable, "", "the last room has failed"};
      context_.stop();
    } else if (rooms.have_all_closed() &&
               (rooms.have_begun() ? exit_when_empty_ : Clock::now() >= first_room_due_)) {
      spdlog::info("{}",
                   rooms.have_begun() ? "the last room has closed" : "no room was made in time");
      context_.stop();
    }
  }

  /// Without trimming, memory that has been freed would count against the limit for ever.
  void trim_if_due() {
    if (Clock::now() < trim_at_) return;
    trim_at_ = Clock::now() + kTrimPeriod;
    if (host_.memory_bytes() > hub_.settings().max_memory_bytes / 4)
      host_.run(Executor::kClosing, return_free_memory);
  }

  void keep_time() {
    timer_.expires_after(kClockPeriod);
    timer_.async_wait([this](error_code error) {
      if (error) return;
      connections_.handle_time();
      hub_.handle_time();
      trim_if_due();
      if (const uint64_t lines = dropped_log_lines_ ? dropped_log_lines_() : 0; lines > 0)
        hub_.counters.drops["log_line"] = lines;
      if (agones_) agones_->handle_time();
      if (hub_.is_ready()) end_if_unwanted();
      if (!accepting_ && acceptor_.is_open()) accept();
      keep_time();
    });
  }

  asio::io_context context_{1};
  asio::signal_set signals_{context_, SIGHUP};
  asio::steady_timer timer_{context_};
  SecretFiles secrets_;
  ThreadHost host_;
  Hub hub_;
  tcp::acceptor acceptor_{context_};
  bool accepting_ = false;
  UdpSocket udp_{context_, hub_.counters};
  Connections connections_{hub_, udp_};
  std::optional<Instant> signalled_at_;
  Instant trim_at_;
  Duration drain_{};
  MaybeFault failure_;
  bool exit_when_empty_ = false;
  Instant first_room_due_ = Instant::max();
  std::optional<Agones> agones_;
  std::function<uint64_t()> dropped_log_lines_;
};

}  // namespace

Result<std::unique_ptr<Server>> Server::listen(const std::string& address, Settings settings,
                                               SecretFiles secrets) {
  const size_t descriptors = std::max(usable_descriptors(), 2 * kSpareDescriptors);
  if (settings.max_connections > descriptors - kSpareDescriptors) {
    settings.max_connections = descriptors - kSpareDescriptors;
    spdlog::info("the limit on open files allows {} connections", settings.max_connections);
  }
  auto server = std::make_unique<AsioServer>(std::move(settings), std::move(secrets));
  if (auto fault = server->read_secrets()) return *fault;
  if (auto fault = server->bind(address)) return fault->within("--listen");
  return std::unique_ptr<Server>(std::move(server));
}

}  // namespace hordewire
