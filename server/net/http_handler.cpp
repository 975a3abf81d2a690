#include <fmt/chrono.h>
#include <spdlog/spdlog.h>

#include <boost/beast/http/parser.hpp>
#include <deque>

#include "base/text.h"
#include "server/http/chunked_body.h"
#include "server/http/exchange.h"
#include "server/net/websocket_handler.h"

namespace hordewire {
namespace {

/// A body must come at least this fast, beyond the time that a head may take.
constexpr double kSlowestBodyBytesPerSecond = 32 * kKiB;
/// A connection may be idle between requests for this many client timeouts. Clients' pools hold one
/// for a minute or so.
constexpr int kIdleTimeouts = 4;

std::string to_string(boost::beast::string_view text) { return {text.data(), text.size()}; }

Duration time_to_send(size_t body_bytes) {
  return from_seconds(static_cast<double>(body_bytes) / kSlowestBodyBytesPerSecond);
}

/// Requests one after another. Beast reads only their heads: its chunked bodies are not bounded,
/// and a body must not be read before its sender's rights are known.
class HttpHandler final : public ProtocolHandler, public std::enable_shared_from_this<HttpHandler> {
 public:
  explicit HttpHandler(std::shared_ptr<Connection> connection)
      : connection_(std::move(connection)), hub_(connection_->owner.hub) {}

  void start(std::string_view first) {
    connection_->hand_to(shared_from_this());
    buffer_ = first;
    begin_request();
  }

  void handle_time() override {
    if (state_ == State::kServing && exchange_) return exchange_->handle_time();
    if (state_ == State::kDone || state_ == State::kServing || Clock::now() < deadline_) return;
    if (state_ == State::kIdle) return connection_->end();
    hub_.counters.drop("timeout");
    fail({FaultCode::kUnavailable, "", "the request did not arrive in time"}, 408);
  }
  void check_token() override {
    if (exchange_) exchange_->check_token();
  }
  void close(const Fault& reason) override {
    keep_alive_ = false;
    if (state_ == State::kIdle) connection_->end();
    if (state_ == State::kHead) fail(reason);
  }
  void stop() override { exchange_.reset(); }

 private:
  enum class State : uint8_t { kIdle, kHead, kBody, kServing, kDone };

  void begin_request() {
    exchange_.reset();
    parser_.emplace();
    parser_->header_limit(2 * kMaxHttpHeadBytes);
    parser_->body_limit(UINT64_MAX);
    head_bytes_ = 0;
    chunks_.reset();
    is_head_request_ = false;
    state_ = State::kIdle;
    const Settings& settings = hub_.settings();
    deadline_ = Clock::now() + (has_shown_a_token_ ? kIdleTimeouts * settings.client_timeout
                                                   : settings.opening_timeout());
    advance();
  }

  /// Uses what is in the buffer, and reads on unless a whole request is waiting behind this one.
  void advance() {
    if (state_ == State::kIdle) buffer_.erase(0, buffer_.find_first_not_of("\r\n"));
    if (state_ == State::kIdle && !buffer_.empty()) {
      state_ = State::kHead;
      deadline_ = Clock::now() + hub_.settings().opening_timeout();
    }
    if (state_ == State::kHead) read_head();
    if (state_ == State::kBody) read_body();
    if (state_ == State::kDone) buffer_.clear();
    if (handed_over_ || reading_ ||
        (state_ == State::kServing && buffer_.size() >= kMaxHttpHeadBytes))
      return;
    if (input_ended_) return state_ == State::kServing && !is_long_poll_ ? void() : end_when_sent();
    reading_ = true;
    connection_->stream.read(asio::buffer(connection_->input),
                             [this, self = shared_from_this()](error_code error, size_t size) {
                               reading_ = false;
                               if (connection_->has_ended()) return;
                               if (error && error != asio::error::eof) return connection_->end();
                               input_ended_ = error == asio::error::eof;
                               buffer_.append(connection_->input.data(), size);
                               advance();
                             });
  }

  void end_when_sent() {
    if (sending_.empty()) connection_->end();
  }

  void read_head() {
    error_code error;
    const size_t used = parser_->put(asio::buffer(buffer_), error);
    buffer_.erase(0, used);
    head_bytes_ += used;
    const bool partial = error == http::error::need_more;
    if (error == http::error::header_limit ||
        head_bytes_ + (partial ? buffer_.size() : 0) > kMaxHttpHeadBytes) {
      hub_.counters.drop("too_large");
      return fail(
          {FaultCode::kLimit, "",
           fmt::format("the request's head is over the limit of {} bytes", kMaxHttpHeadBytes)},
          431);
    }
    if (partial) return;
    if (error) {
      hub_.counters.drop("bad_protocol");
      return fail(invalid("", "not an HTTP/1 request: " + error.message()));
    }
    if (parser_->is_header_done()) admit(parser_->get());
  }

  void admit(const http::request<http::empty_body>& request) {
    if (connection_->refusal()) return fail(*connection_->refusal());
    HttpHead head{to_string(request.method_string()),
                  to_string(request.target()),
                  {},
                  parser_->content_length().value_or(0),
                  request.version()};
    for (const auto& field : request) {
      std::string& value = head.headers[lower_case(to_string(field.name_string()))];
      value += (value.empty() ? "" : ", ") + to_string(field.value());
    }
    body_bytes_ = head.content_length;
    is_head_request_ = head.method == "HEAD";
    keep_alive_ = request.keep_alive() && hub_.is_ready();
    const bool is_chunked = head.headers.contains("transfer-encoding");
    const bool awaits_leave = lower_case(head.header("expect")) == "100-continue";
    // The query is left out, in case somebody has put a token there.
    logged_ = printable(head.method + " " + head.target.substr(0, head.target.find('?')));

    exchange_ = std::make_shared<Exchange>(hub_, std::move(head), connection_->insecurity());
    refusal_ = exchange_->refusal();
    is_long_poll_ = !refusal_ && exchange_->is_long_poll();
    has_shown_a_token_ |= exchange_->is_authenticated();
    if (exchange_->is_from_a_backend()) connection_->note_known();
    if (!refusal_ && exchange_->wants_websocket()) return upgrade(request);
    // A short body is worth reading, to keep the connection.
    if (refusal_ && (awaits_leave || is_chunked || body_bytes_ > kMaxGuestRequestBytes)) {
      keep_alive_ = false;
      return respond(*refusal_);
    }
    state_ = State::kBody;
    if (is_chunked) chunks_.emplace(exchange_->body_limit_bytes());
    buffer_.reserve(body_bytes_ + connection_->input.size());
    deadline_ = Clock::now() + hub_.settings().opening_timeout() + time_to_send(body_bytes_);
    if (awaits_leave && (is_chunked ? buffer_.empty() : buffer_.size() < body_bytes_))
      send("HTTP/1.1 100 Continue\r\n\r\n");
  }

  void read_body() {
    if (!chunks_) {
      if (buffer_.size() < body_bytes_) return;
      std::string body = std::exchange(buffer_, buffer_.substr(body_bytes_));
      body.resize(body_bytes_);
      return serve(std::move(body));
    }
    const size_t before = chunks_->size();
    if (const MaybeFault fault = chunks_->read(buffer_)) {
      hub_.counters.drop(fault->code == FaultCode::kLimit ? "too_large" : "bad_protocol");
      return fail(*fault);
    }
    if (const MaybeFault fault = exchange_->reserve_for_body(chunks_->size())) {
      hub_.counters.note_refusal(*fault);
      return fail(*fault);
    }
    deadline_ += time_to_send(chunks_->size() - before);
    if (chunks_->is_complete()) serve(chunks_->take());
  }

  void upgrade(const http::request<http::empty_body>& request) {
    if (const MaybeFault fault = check_upgrade(request)) return fail(*fault);
    if (reading_ || !buffer_.empty())
      return fail(invalid("", "nothing may be sent before the upgrade is answered"));
    state_ = State::kDone;
    handed_over_ = true;
    serve_websocket(connection_, request);
  }

  void serve(std::string body) {
    state_ = State::kServing;
    if (refusal_) return respond(*refusal_);
    exchange_->serve(std::move(body),
                     [this](HttpResponse response) { respond(std::move(response)); });
  }

  void fail(const Fault& fault, int status = 0) {
    keep_alive_ = false;
    respond(HttpResponse::error(fault, status));
  }

  void respond(HttpResponse response) {
    spdlog::debug("connection {:08x}: {} {}", connection_->id, std::exchange(logged_, {}),
                  response.status);
    std::string text = fmt::format(
        "HTTP/1.1 {} {}\r\nCache-Control: no-store\r\nX-Content-Type-Options: "
        "nosniff\r\nConnection: {}\r\n",
        response.status, to_string(http::obsolete_reason(http::int_to_status(response.status))),
        keep_alive_ ? "keep-alive" : "close");
    text += fmt::format("Date: {:%a, %d %b %Y %H:%M:%S} GMT\r\n", fmt::gmtime(std::time(nullptr)));
    if (!response.content_type.empty()) {
      text += fmt::format("Content-Type: {}\r\nContent-Length: {}\r\n", response.content_type,
                          response.body.size());
    }
    for (const auto& [name, value] : response.headers)
      text += fmt::format("{}: {}\r\n", name, value);
    text += "\r\n";
    if (is_head_request_) response.body.clear();
    if (response.body.size() <= kLightBytes) text += std::exchange(response.body, {});
    state_ = keep_alive_ ? State::kServing : State::kDone;
    answered_ = true;
    send(std::move(text));
    if (!response.body.empty()) send(std::move(response.body));
  }

  void send(std::string text) {
    sending_.push_back(std::move(text));
    if (sending_.size() == 1) write();
  }

  void write() {
    connection_->stream.write_all(sending_.front(),
                                  [this, self = shared_from_this()](error_code error, size_t) {
                                    if (sending_.front().size() > kMiB)
                                      hub_.host().discard(std::move(sending_.front()));
                                    sending_.pop_front();
                                    if (error || connection_->has_ended())
                                      return connection_->end();
                                    if (!sending_.empty()) return write();
                                    if (!std::exchange(answered_, false)) return advance();
                                    if (keep_alive_) return begin_request();
                                    state_ = State::kDone;
                                    exchange_.reset();
                                    connection_->stream.stop_sending();
                                    connection_->linger();
                                    advance();
                                  });
  }

  std::shared_ptr<Connection> connection_;
  Hub& hub_;
  State state_ = State::kIdle;
  Instant deadline_;
  std::string buffer_;
  bool reading_ = false;
  bool input_ended_ = false;
  bool handed_over_ = false;
  bool has_shown_a_token_ = false;

  std::optional<http::request_parser<http::empty_body>> parser_;
  size_t head_bytes_ = 0;
  size_t body_bytes_ = 0;
  std::optional<ChunkedBody> chunks_;
  bool is_head_request_ = false;
  bool is_long_poll_ = false;
  bool keep_alive_ = false;
  std::string logged_;
  std::shared_ptr<Exchange> exchange_;
  std::optional<HttpResponse> refusal_;

  /// A response may be ready while its "100 Continue" is still being sent.
  std::deque<std::string> sending_;
  bool answered_ = false;
};

}  // namespace

void serve_http(const std::shared_ptr<Connection>& connection, std::string_view first) {
  std::make_shared<HttpHandler>(connection)->start(first);
}

}  // namespace hordewire
