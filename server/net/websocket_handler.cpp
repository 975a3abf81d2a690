#include "server/net/websocket_handler.h"

#include <boost/beast/websocket/stream.hpp>

#include "proto/wire/bytes.h"
#include "server/net/session_handler.h"

namespace hordewire {

namespace websocket = boost::beast::websocket;

// Beast finds these two by argument. Whoever closes a WebSocket has been answered, so nothing is
// left to wait for.
void beast_close_socket(Stream& stream) { stream.close(); }

template <class Handler>
void async_teardown(boost::beast::role_type /*role*/, Stream& stream, Handler&& handler) {
  stream.stop_sending();
  asio::post(stream.get_executor(),
             [done = std::forward<Handler>(handler)]() mutable { done(error_code()); });
}

namespace {

/// Carries each of the session's messages in a binary frame of its own.
class WebSocketHandler final : public SessionHandler {
 public:
  explicit WebSocketHandler(const std::shared_ptr<Connection>& over)
      : SessionHandler(over), socket_(over->stream) {
    socket_.binary(true);
    socket_.auto_fragment(false);
    socket_.read_message_max(0);  // The session has limits of its own, and names them.
    socket_.control_callback([this](websocket::frame_type kind, boost::beast::string_view) {
      if (session() && kind == websocket::frame_type::pong) session()->note_life();
    });
    socket_.set_option(websocket::stream_base::decorator([](websocket::response_type& response) {
      response.set(http::field::server, "hordewire");
    }));
  }

  void accept(const http::request<http::empty_body>& request) {
    socket_.async_accept(request, [this, self = shared_from_this()](error_code error) {
      error || connection().has_ended() ? connection().end() : start(kPreamble);
    });
  }

  // Browsers and libraries answer these by themselves.
  void handle_time() override {
    SessionHandler::handle_time();
    if (pinging_ || session()->close_reason() ||
        Clock::now() - pinged_at_ < connection().owner.hub.settings().client_timeout / 3) {
      return;
    }
    pinging_ = true;
    pinged_at_ = Clock::now();
    socket_.async_ping({}, [this, self = shared_from_this()](error_code) { pinging_ = false; });
  }

 private:
  void read() override {
    socket_.async_read_some(asio::buffer(connection().input), [this, self = shared_from_this()](
                                                                  error_code error, size_t size) {
      const bool malformed = error == websocket::condition::protocol_violation;
      if (malformed) connection().owner.hub.counters.drop("bad_protocol");
      if (!error && session() && !session()->close_reason())
        take({connection().input.data(), size});
      have_read(error);
    });
  }

  void take(std::string_view part) {
    if (socket_.got_text())
      return session()->close(invalid("", "messages must be binary frames of protobuf, not text"));
    session()->note_life();  // In the middle of a frame it cannot answer a ping.
    message_ += part;
    // A length alone is enough for the session to refuse a message that is too long.
    if (!socket_.is_message_done() && message_.size() <= session()->message_limit_bytes()) return;
    std::string length;
    append_varint(length, message_.size());
    session()->handle_bytes(length);
    session()->handle_bytes(std::exchange(message_, {}));
  }

  void write(std::string_view framed) override {
    const size_t size = take_varint(framed).value();
    socket_.async_write(
        asio::buffer(framed.substr(0, size)),
        [this, self = shared_from_this(), rest = framed.substr(size)](error_code error, size_t) {
          error || rest.empty() ? have_written(error) : write(rest);
        });
  }

  void hang_up() override {
    const FaultCode code = session()->close_reason()->code;
    const websocket::close_code status =
        code == FaultCode::kUnavailable ? websocket::close_code::going_away
        : code == FaultCode::kLimit     ? websocket::close_code::too_big
                                        : websocket::close_code::policy_error;
    socket_.async_close(status,
                        [this, self = shared_from_this()](error_code) { connection().end(); });
  }

  websocket::stream<Stream&, false> socket_;
  std::string message_;
  Instant pinged_at_ = Clock::now();
  bool pinging_ = false;
};

}  // namespace

MaybeFault check_upgrade(const http::request<http::empty_body>& request) {
  constexpr size_t kKeyLength = 24;
  if (!websocket::is_upgrade(request)) return invalid("Upgrade", "this route is a WebSocket");
  if (request[http::field::sec_websocket_version] != "13")
    return invalid("Sec-WebSocket-Version", "must be 13");
  if (request[http::field::sec_websocket_key].size() != kKeyLength)
    return invalid("Sec-WebSocket-Key", "must be 16 bytes in base64");
  return {};
}

void serve_websocket(const std::shared_ptr<Connection>& connection,
                     const http::request<http::empty_body>& request) {
  std::make_shared<WebSocketHandler>(connection)->accept(request);
}

}  // namespace hordewire
