#include "server/net/connection.h"

namespace hordewire {
namespace {

constexpr auto kLinger = std::chrono::seconds(2);
constexpr char kTlsHandshakeRecord = 0x16;
/// A fatal handshake_failure, so that the client's library says more than "connection reset".
constexpr std::string_view kTlsRefusal{"\x15\x03\x03\x00\x02\x02\x28", 7};

}  // namespace

Connection::Connection(const Owner& of, tcp::socket socket, uint32_t number, asio::ip::address from,
                       MaybeFault refusal)
    : owner(of),
      id(number),
      peer(std::move(from)),
      stream(std::move(socket), of.hub.counters.tcp),
      refusal_(std::move(refusal)) {
  if (refusal_) linger();
}

void Connection::start() {
  stream.peek(asio::buffer(input, 1), [self = shared_from_this()](error_code error, size_t) {
    if (error || self->ended_) return self->end();
    if (self->input[0] != kTlsHandshakeRecord) return self->choose_protocol();
    if (!self->owner.tls) return self->refuse_tls();
    self->stream.start_tls(self->owner.tls, [self](error_code failure, size_t) {
      if (failure) self->owner.hub.counters.drop("bad_tls");
      failure ? self->end() : self->choose_protocol();
    });
  });
}

void Connection::choose_protocol() {
  stream.read(asio::buffer(input), [self = shared_from_this()](error_code error, size_t size) {
    if (error || self->ended_) return self->end();
    const std::string_view first(self->input.data(), size);
    first.starts_with(kPreamble[0]) ? serve_native(self, first) : serve_http(self, first);
  });
}

void Connection::refuse_tls() {
  owner.hub.counters.drop("bad_tls");
  stream.read(asio::buffer(input), [self = shared_from_this()](error_code, size_t) {
    self->stream.write_all(kTlsRefusal, [self](error_code, size_t) { self->end(); });
  });
}

void Connection::handle_time() {
  const Instant now = Clock::now();
  if (lingering_since_ && now - *lingering_since_ > kLinger) return end();
  const bool mute = !handler_ && now - opened_at_ > owner.hub.settings().opening_timeout();
  if (mute || stream.stalled_for(now) > owner.hub.settings().client_timeout) {
    owner.hub.counters.drop(mute ? "timeout" : "slow_reader");
    return end();
  }
  if (const std::shared_ptr<ProtocolHandler> handler = handler_) handler->handle_time();
}

void Connection::close(const Fault& reason) {
  const std::shared_ptr<ProtocolHandler> handler = handler_;
  handler ? handler->close(reason) : end();
}

void Connection::linger() {
  if (!lingering_since_) lingering_since_ = Clock::now();
}

void Connection::end() {
  if (std::exchange(ended_, true)) return;
  const std::shared_ptr<Connection> self = shared_from_this();
  stream.close();
  owner.on_end(*this);
  if (const std::shared_ptr<ProtocolHandler> handler = std::move(handler_)) handler->stop();
}

void Connection::note_known() {
  if (!ended_ && !std::exchange(known_, true)) owner.on_known(*this);
}

MaybeFault Connection::insecurity() const {
  if (!owner.tls || stream.is_tls() || peer.is_loopback()) return {};
  return Fault{FaultCode::kDenied, "", "this server needs TLS"};
}

}  // namespace hordewire
