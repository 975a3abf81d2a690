#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include "hordewire/v1/stream.pb.h"

namespace hordewire {

/// A connection to one room: it sends commands and keeps a copy of the crowd.
///
/// When the connection breaks it makes another, sends unanswered requests again so that they happen
/// once, and goes on with its events where it left off.
///
/// Every callback, and all its work but the lookup of a name, happens inside `poll` and `call`, so
/// use it from one thread at a time. Failure is never thrown: see `error`.
class Client {
 public:
  struct Options {
    /// HOST:PORT. A host name is resolved in the background, for each new connection. The
    /// destructor waits for a lookup that is under way.
    std::string server = "127.0.0.1:7700";
    /// May be empty when the token names a room, or the server has one. "*" joins none, for a
    /// client that only creates, lists and closes rooms.
    std::string room;
    /// Not needed by a server with no key.
    std::string token;
    /// The server's certificate must be for the host in `server`.
    bool tls = false;
    /// PEM certificates to trust in place of the system's. It implies `tls`.
    std::string ca_file;
    /// False for a client that wants no state streamed. One that joins no room gets none.
    bool watch = true;
    /// Left empty, the whole room, or for a player the ground round its target.
    v1::View view;
    /// Set it, if only to `{}`, to have `on_events` called.
    std::optional<v1::EventFilter> events;
    v1::Transport transport = v1::TRANSPORT_AUTO;
    v1::Encoding encoding = v1::ENCODING_COMPACT;
    /// Holds the stream to this many kbit/s, from 32 up. 0 is whatever the network carries.
    uint32_t max_kbps = 0;
    /// How long the server may take to let the client in.
    std::chrono::milliseconds connect_timeout{5000};
    /// For how long it tries to get back in. 0 ends with the first connection.
    std::chrono::milliseconds reconnect_timeout{30'000};
  };

  /// What the server said when it let the client in.
  struct Session {
    std::string room;
    /// Changes whenever the room is created or recovered.
    uint32_t epoch = 0;
    uint32_t tick_hz = 0;
    v1::Role role = v1::ROLE_UNSPECIFIED;
    std::string subject;
    /// A player's own.
    std::string target;
    std::optional<v1::Bounds> bounds;
    /// The level is meant to be drawn with y growing downwards.
    bool y_down = false;
    /// How far off a moving agent's x, y and z may each be, in metres.
    double stream_error = 0;
  };

  struct Agent {
    uint32_t id = 0;
    /// In metres: at rest to the nearest 1/64, and else within `Session::stream_error` of that.
    float x = 0;
    float y = 0;
    /// From +x towards +y, from -180 up to 180.
    float facing_deg = 0;
    v1::AgentState state = v1::AGENT_STATE_IDLE;
    /// A key of `profiles()`.
    uint32_t profile = 0;
    uint32_t user_data = 0;
    /// While it is striking, recovering or stunned: the tick at which that strike or stun began,
    /// so that an animation starts in step. Otherwise 0.
    uint64_t action_tick = 0;
    /// The tick at which all this was true. After a loss it is behind the snapshot's.
    uint64_t tick = 0;
    /// The share of its profile's `health.max` that it has left. Only an unhurt agent has 1.
    float health = 1;
    /// The height of its feet, as finely as x and y. In a flat room it is 0 but on a link.
    float z = 0;
  };

  struct Target {
    std::string id;
    float x = 0;
    float y = 0;
    float facing_deg = 0;
    float radius = 0;
    bool active = true;
    uint32_t user_data = 0;
    /// Changes when it is teleported. A game must then take its player's position from here.
    uint32_t jumps = 0;
    std::string team;
    float z = 0;
  };

  struct Snapshot {
    uint64_t tick = 0;
    /// Nothing of it was lost or held back: `agents()` is the crowd in view at this tick.
    bool complete = false;
    /// Every part of the view has come at least once since this connection began. Unlike `complete`
    /// it becomes true however crowded the view is, and stays so.
    bool whole = false;
  };

  struct Stats {
    /// How the newest frame came: UDP or TCP. AUTO before the first.
    v1::Transport transport = v1::TRANSPORT_AUTO;
    uint64_t snapshots = 0;
    uint64_t frames = 0;
    uint64_t frames_lost = 0;
    /// On both sockets, without the IP, UDP and TCP headers.
    uint64_t bytes_received = 0;
    uint64_t reconnects = 0;
  };

  /// The crowd at one moment between two snapshots.
  struct Picture {
    /// What to pass as `at_tick` for a shot at this picture.
    double tick = 0;
    /// Places and facings are of that moment, and all else of the newest snapshot.
    std::span<const Agent> agents;
    std::span<const Target> targets;
  };

  /// All that were there before the client joined have entered its view.
  enum class Arrival : uint8_t { kSpawned, kEnteredView };

  struct Departure {
    /// One that is lost went while there was no connection, or with a room that was made anew.
    enum class Cause : uint8_t { kDespawned, kLeftView, kLost };
    Cause cause = Cause::kDespawned;
    /// The backend's number, for one that was despawned.
    uint32_t reason = 0;
    /// It was despawned because it ran out of health.
    bool killed = false;
  };

  using ReplyHandler = std::function<void(const v1::Reply&)>;

  /// Starts to connect. Commands may be sent at once, and wait until it has.
  explicit Client(const Options& options);
  Client(Client&&) noexcept;
  Client& operator=(Client&&) noexcept;
  ~Client();

  /// Handles what has arrived, waiting up to `timeout` for something to. With none it never
  /// blocks. Returns false once the client has ended for good. Inside a callback it does nothing.
  bool poll(std::chrono::milliseconds timeout = {});
  /// Whether the server has let the client in, and the connection still stands.
  bool connected() const;
  /// Why it is reconnecting, or null.
  const v1::Error* interruption() const;
  /// Why it has ended, or null.
  const v1::Error* error() const;

  /// Sends a batch. `done` is called exactly once, with an error if the client ends first.
  void send(v1::Request request, ReplyHandler done = {});
  /// Sends, and polls until the reply has come. Inside a callback it sends nothing, and gives an
  /// error.
  v1::Reply call(v1::Request request);
  v1::Reply call(const v1::Command& command);
  /// For a player's position on every frame: by UDP while that works, so that it may be lost, and
  /// with no reply. For a player it fills in `jumps` from `targets()`, so that moves made before
  /// the game could know of a teleport are dropped.
  void report_move(const v1::MoveTarget& move);
  /// A view that the server refuses ends the client, as it would among the options.
  void set_view(const v1::View& view);
  /// Replaces the token before it expires, with one of the same subject, role, room and target.
  void set_token(const std::string& token);

  /// Called once for each snapshot, with `agents()` and `targets()` brought up to it.
  void on_snapshot(std::function<void(const Snapshot&)> handler);
  /// Called for an agent that is new to `agents()`.
  void on_appear(std::function<void(const Agent&, Arrival)> handler);
  /// Called with the last state of an agent that is no longer in `agents()`.
  void on_disappear(std::function<void(const Agent&, Departure)> handler);
  /// Called when `obstacles()`, `links()` or `profiles()` have changed. Each connection's first has
  /// all.
  void on_scene(std::function<void(const v1::SceneUpdate&)> handler);
  /// Called with events in order, as `Options::events` chose them.
  void on_events(std::function<void(const v1::Events&)> handler);

  /// What to draw now: about two snapshots behind the server, moving smoothly. It is valid until
  /// the next call of this, and allocates nothing unless the crowd has grown.
  Picture interpolate();

  // As the newest snapshot has them. These are valid until the next `poll` or `call`, and in no
  // order.
  std::span<const Agent> agents() const;
  std::span<const Target> targets() const;
  const std::map<std::string, v1::Obstacle>& obstacles() const;
  const std::map<std::string, v1::Link>& links() const;
  /// The level's floors, for those who want to draw them. It is null for a flat room.
  const v1::Surface* surface() const;
  const std::map<uint32_t, v1::ProfileInfo>& profiles() const;

  /// Of the newest connection. Empty until there has been one.
  Session session() const;
  Stats stats() const;

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace hordewire
