#pragma once

#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "clients/cpp/src/endpoint.h"
#include "clients/cpp/src/playback_clock.h"
#include "clients/cpp/src/server_parser.h"
#include "hordewire/client.h"
#include "proto/wire/framing.h"
#include "proto/wire/replica.h"
#include "proto/wire/scene_mirror.h"
#include "proto/wire/seal.h"

namespace hordewire {

/// The client's end of the protocol, over one connection after another. It takes bytes and the
/// time, gives bytes, and owns no socket.
class Peer : public Endpoint {
 public:
  Peer(const Client::Options& options, Instant now);
  /// Buffers grow as they are needed. This gives them their usual sizes at once, about 300 KB.
  void preallocate();

  uint32_t link_number() const override { return link_ ? links_opened_ : 0; }
  void handle_bytes(Instant now, std::string_view bytes) override;
  void handle_datagram(Instant now, std::string_view datagram) override;
  void handle_loss(Instant now, const Fault& fault) override;
  /// Sends acknowledgements and probes, gives up on a server that does not answer, and tries again.
  /// To be called after each round of input, and every 100 ms or so.
  void handle_time(Instant now);

  void send(v1::Request request, Client::ReplyHandler done);
  void report_move(const v1::MoveTarget& move);
  void set_view(const v1::View& view);
  void set_token(const std::string& token);

  const std::string& take_bytes() override;
  std::span<const std::string> take_datagrams() override;

  bool connected() const { return link_ && link_->seal; }
  /// The last, also while it reconnects.
  const std::optional<v1::Welcome>& welcome() const { return welcome_; }
  /// Why it is reconnecting, if it is.
  const std::optional<v1::Error>& interruption() const { return interruption_; }
  /// Why it has stopped for good, if it has.
  const std::optional<v1::Error>& error() const { return error_; }
  Client::Stats stats() const;

  /// Returns the moment that a game should draw, and takes it to be drawn.
  ShownTime shown_time(Instant now);

  Replica replica;
  SceneMirror scene;
  std::function<void(const v1::SceneUpdate&)> on_scene;
  std::function<void(const v1::Events&)> on_events;

 protected:
  /// Returns whether the frame may be acknowledged.
  virtual bool apply_frame(const v1::Frame& frame) { return replica.apply(frame); }
  const PlaybackClock& playback_clock() const { return clock_; }

 private:
  /// What ends with a connection.
  struct Link {
    Instant heard_at;
    Instant next_probe;
    Duration probe_interval{};
    MessageReader reader;
    std::string parts;
    std::string output;
    /// So many of `datagrams_` wait to be taken.
    size_t datagrams_due = 0;
    /// The link has a seal from the welcome on.
    std::optional<Seal> seal;
    bool has_scene = false;
    uint64_t last_request = 0;
    /// The newest runs of decoded frames, as their first number and their length.
    std::vector<std::pair<uint64_t, uint64_t>> runs;
    bool ack_due = false;
    uint64_t frames = 0;
    uint64_t newest_frame = 0;
    v1::Transport transport = v1::TRANSPORT_AUTO;
  };
  struct Awaited {
    /// A serialised `ClientMessage`, to be sent again on a new connection.
    std::string message;
    Client::ReplyHandler done;
  };

  static Fault unreadable();
  void open_link(Instant now);
  void fail(const v1::Error& error);
  Duration longest_silence() const;
  /// A player's, if it is in view.
  const Replica::Entity* own_target() const;
  void handle_message(Instant now, std::string_view bytes, bool joined);
  void handle_opened(Instant now, const v1::ServerDatagram& message);
  void handle_welcome(Instant now, const v1::Welcome& welcome);
  void handle_reply(const v1::Reply& reply);
  void handle_scene(const v1::SceneUpdate& update);
  void handle_events(const v1::Events& events);
  void handle_frame(Instant now, const v1::Frame& frame, v1::Transport via);
  void acknowledge();
  void probe(Instant now);
  void send(const v1::ClientMessage& message);
  /// These two send `draft_`, as a `ClientMessage` or as a `ClientDatagram`.
  void send_draft();
  void seal_draft();

  /// The hello is kept up to date, so that a new connection goes on where the last left off.
  v1::Hello hello_;
  Duration connect_timeout_;
  Duration reconnect_timeout_;
  std::optional<Link> link_;
  uint32_t links_opened_ = 0;
  std::optional<v1::Welcome> welcome_;
  std::optional<v1::Error> interruption_;
  std::optional<v1::Error> error_;
  Instant interrupted_at_;
  Instant retry_at_;
  Duration retry_pause_{};

  std::string request_id_prefix_;
  uint64_t last_request_ = 0;
  std::map<uint64_t, Awaited> awaited_;
  /// Replies that were made here, and wait for `handle_time` so that `send` never calls back.
  std::vector<v1::Reply> local_replies_;

  ServerParser parser_;
  /// What is sent in every frame is serialised here, since a message that holds another allocates.
  std::string draft_;
  v1::Ack ack_;
  std::vector<std::string> datagrams_;
  std::string taken_bytes_;

  PlaybackClock clock_;
  uint64_t newest_time_us_ = 0;
  /// `frames_lost` here leaves out the present connection's.
  Client::Stats stats_;
};

}  // namespace hordewire
