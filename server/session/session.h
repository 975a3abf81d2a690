#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "proto/wire/framing.h"
#include "server/hub/hub.h"
#include "server/session/handshake.h"
#include "server/session/move_order.h"
#include "server/session/outbox.h"
#include "server/session/parsed_message.h"
#include "server/session/state_stream.h"

namespace hordewire {

/// One client's protocol state. It takes bytes, gives bytes, and owns no socket. It must be held by
/// a `shared_ptr`.
class Session final : public Subscriber, public std::enable_shared_from_this<Session> {
 public:
  struct Link {
    /// There is new output, or room for more input, or the session has closed. It must not call
    /// back into the session's `handle_` functions or destroy it.
    std::function<void()> wake;
    StateStream::SendDatagram send_datagram;
  };

  Session(Hub& hub, uint32_t connection_id, Link link);
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session() override;

  void handle_bytes(std::string_view bytes);
  /// Starts to fetch what `handle_datagram` will need.
  void prefetch_for_datagram() const {
    if (stream_) stream_->prefetch_for_datagram();
  }
  void handle_datagram(const Address& from, std::string_view datagram);
  /// Call this several times a second.
  void handle_time();
  /// The client has shown, in some way of its transport's, that it is there.
  void note_life() { heard_at_ = now(); }
  /// Closes it if its token's key has been withdrawn.
  void check_token();
  /// Says goodbye. The owner sends what is left and hangs up.
  void close(const Fault& reason) override;

  /// The next framed messages for the reliable connection, or null.
  SharedBlock poll_bytes();
  /// Returns false while the client must wait for its replies, or read them.
  bool wants_input() const;
  size_t message_limit_bytes() const;
  bool greeted() const { return stream_.has_value(); }
  /// A request has not been answered yet.
  bool busy() const { return requests_in_flight_ > 0 || parsing_ || is_encoding(); }
  /// Whether more output is on its way from a background job.
  bool is_encoding() const { return outbox_.has_unfilled(); }
  const std::optional<Fault>& close_reason() const { return close_reason_; }

  const Grant& grant() const override { return credentials_.grant(); }
  void handle_events() override;
  void handle_scene(const SharedBlock& framed) override { send(framed); }
  void prefetch_for_snapshot(size_t turns) const override;
  Vec2 handle_snapshot(ChunkTable& table) override;

 private:
  Instant now() const { return hub_.host().now(); }
  void read_messages();
  void handle_message(ParsedMessage& parsed);
  MaybeFault greet(const v1::Hello& hello);
  void handle_request(ParsedMessage& parsed);
  void submit(v1::Request request, size_t bytes, bool answered);
  void answer(uint64_t number, const SharedReply& reply);
  void handle_move(const v1::ClientDatagram& datagram, uint64_t counter);
  void drop(std::string_view metric, const Fault& reason);
  void send(const v1::ServerMessage& message);
  void send(SharedBlock bytes);
  /// Has `encode` run as a background job, and sends what that gives in its turn.
  void send_later(std::function<Result<SharedBlock>()> encode);

  Hub& hub_;
  uint32_t connection_id_;
  Link link_;
  Instant opened_at_;
  Instant heard_at_;
  Instant pinged_at_;
  MessageReader reader_;
  bool preamble_read_ = false;
  /// A large message is being read on another thread, and those behind it wait.
  bool parsing_ = false;
  RateLimit message_rate_{kGuestMessagesPerSecond};
  std::optional<Fault> close_reason_;

  Credentials credentials_;
  Admission admission_;
  /// The stream exists from the welcome on.
  std::optional<StateStream> stream_;

  Outbox outbox_;
  size_t requests_in_flight_ = 0;
  size_t request_bytes_in_flight_ = 0;
  MoveOrder move_order_;
};

}  // namespace hordewire
