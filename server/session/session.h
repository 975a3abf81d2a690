#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "proto/wire/framing.h"
#include "server/hub/hub.h"
#include "server/replication/replicator.h"
#include "server/session/outbox.h"
#include "server/session/udp_path.h"

namespace hordewire {

/// One client's protocol state. It takes bytes, gives bytes, and owns no socket. Must be held by a
/// `shared_ptr`.
class Session final : public Subscriber, public std::enable_shared_from_this<Session> {
 public:
  struct Link {
    /// There is new output, or room for more input, or the session has closed. It must not call
    /// back into the session's `handle_` functions or destroy it.
    std::function<void()> wake;
    std::function<void(const Address&, std::string_view)> send_datagram;
  };

  Session(Hub& hub, uint32_t connection_id, Link link);
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session() override;

  void handle_bytes(std::string_view bytes);
  /// Starts to fetch what `handle_datagram` will need.
  void prefetch_for_datagram() const;
  void handle_datagram(const Address& from, std::string_view datagram);
  /// To be called several times a second.
  void handle_time();
  /// The client has shown, in some way of its transport's, that it is there.
  void note_life() { heard_at_ = now(); }
  /// Closes it if its token's key has been withdrawn.
  void check_token();
  /// Says goodbye. The owner sends what is left and hangs up.
  void close(const Fault& reason) override;

  /// The next framed messages for the reliable connection, or null.
  SharedBlock poll_bytes();
  /// False while the client must wait for its replies, or read them.
  bool wants_input() const;
  size_t message_limit_bytes() const;
  bool greeted() const { return greeted_; }
  /// A request has not been answered yet.
  bool busy() const { return requests_in_flight_ > 0 || parsing_ || is_encoding(); }
  /// There will be more output.
  bool is_encoding() const { return outbox_.has_unfilled(); }
  const std::optional<Fault>& close_reason() const { return close_reason_; }

  const Grant& grant() const override { return grant_; }
  void handle_events() override;
  void handle_scene(const SharedBlock& framed) override { send(framed); }
  void prefetch_for_snapshot(size_t turns) const override;
  Vec2 handle_snapshot(ChunkTable& table) override;

 private:
  struct Parsed {
    v1::ClientMessage message;
    size_t bytes = 0;
    MaybeFault fault;
    MemoryBudget::Hold hold;
  };

  Instant now() const { return hub_.host().now(); }
  static Parsed parse(std::string_view bytes);
  static Result<Parsed> parse_large(std::string_view bytes, const MemoryBudget& memory);
  void read_messages();
  void handle_message(Parsed& parsed);
  MaybeFault greet(const v1::Hello& hello);
  MaybeFault enter_room(const v1::Hello& hello);
  void welcome();
  MaybeFault renew(const std::string& token);
  void handle_request(Parsed& parsed);
  void submit(v1::Request request, size_t bytes, bool answered);
  void answer(uint64_t number, const SharedReply& reply);
  void handle_move(v1::ClientDatagram& datagram, uint64_t counter);
  void send_frames(ChunkTable& table, const Disc& view);
  void drop(std::string_view metric, const Fault& reason);
  void send(const v1::ServerMessage& message);
  void send(SharedBlock bytes);
  /// Has `encode` run as a chore, and sends what it gives in its turn.
  void send_later(std::function<Result<SharedBlock>()> encode);

  Hub& hub_;
  uint32_t connection_id_;
  Link link_;
  /// When the connection opened, and then when it said hello.
  Instant since_;
  Instant heard_at_;
  Instant pinged_at_;
  MessageReader reader_;
  bool preamble_read_ = false;
  /// A large message is being read on another thread, and those behind it wait.
  bool parsing_ = false;
  RateLimit message_rate_{kGuestMessagesPerSecond};
  std::optional<Fault> close_reason_;

  bool greeted_ = false;
  std::string token_;
  Grant grant_;
  /// Null for a client that is in no room, and then `room_` is what it asked for.
  std::shared_ptr<Channel> channel_;
  std::string room_;

  Outbox outbox_;
  size_t requests_in_flight_ = 0;
  size_t request_bytes_in_flight_ = 0;
  uint64_t last_request_ = 0;
  uint64_t last_teleport_ = 0;

  std::optional<EventCursor> events_;
  AreaOfInterest interest_;
  std::optional<Replicator> replicator_;
  v1::Transport transport_ = v1::TRANSPORT_AUTO;
  std::optional<Seal> seal_;
  UdpPath path_;
  RateLimit datagram_rate_{kGuestMessagesPerSecond};
  /// For each target, the counter of the newest datagram that moved it.
  std::map<std::string, uint64_t> newest_moves_;
};

}  // namespace hordewire
