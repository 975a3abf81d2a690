#include "hordewire/client.h"

#include "base/limits.h"
#include "clients/cpp/src/peer.h"
#include "clients/cpp/src/pictures.h"
#include "clients/cpp/src/sockets.h"
#include "proto/schema/reflect.h"

namespace hordewire {
namespace {

/// The peer's timers are served at least this often.
constexpr std::chrono::milliseconds kLongestWait{100};

}  // namespace

class Client::Impl {
 public:
  explicit Impl(const Options& options)
      : peer(options, Clock::now()), sockets(Sockets::open(reactor, options, peer)) {
    if (options.watch && options.room != kEveryRoom) peer.preallocate();
    Replica& replica = peer.replica;
    replica.on_snapshot = [this](const Replica::SnapshotHeader& snapshot) {
      ++snapshots;
      newest_is_stale = true;
      if (on_snapshot) on_snapshot({snapshot.tick, snapshot.complete, snapshot.whole});
    };
    replica.on_birth = [this, &replica](Layer layer, const Replica::Entity& entity) {
      newest_is_stale = true;
      if (layer != Layer::kAgents || !on_appear) return;
      on_appear(to_agent(entity),
                replica.is_newborn(entity) ? Arrival::kSpawned : Arrival::kEnteredView);
    };
    replica.on_death = [this, &replica](Layer layer, const Replica::Entity& gone,
                                        std::optional<uint32_t> reason) {
      using enum Departure::Cause;
      newest_is_stale = true;
      if (layer != Layer::kAgents || !on_disappear) return;
      on_disappear(to_agent(gone), {reason                           ? kDespawned
                                    : replica.predates_restart(gone) ? kLost
                                                                     : kLeftView,
                                    reason == kKilled ? 0 : reason.value_or(0), reason == kKilled});
    };
  }

  /// Filled only when it is asked for, since a game that interpolates never does.
  const PictureBuffer& newest() {
    if (std::exchange(newest_is_stale, false)) newest_buffer.fill(peer, {});
    return newest_buffer;
  }

  /// Connecting gets on only in polls, so the server is not to blame for a level that a game has
  /// been loading meanwhile. A program that always polls so seldom must still time out in the end.
  void forgive_absence() {
    constexpr auto kAbsence = std::chrono::seconds(1);
    constexpr int kMostInARow = 8;
    if (peer.connected()) {
      absences = 0;
    } else if (const Instant now = Clock::now();
               now - polled_at > kAbsence && ++absences <= kMostInARow) {
      peer.handle_bytes(now, {});
    }
  }

  Instant polled_at = Clock::now();
  int absences = 0;
  Reactor reactor;
  Peer peer;
  std::unique_ptr<Sockets> sockets;
  PictureBuffer newest_buffer;
  bool newest_is_stale = false;
  PictureBuffer shown;
  uint64_t snapshots = 0;
  bool is_polling = false;
  std::function<void(const Snapshot&)> on_snapshot;
  std::function<void(const Agent&, Arrival)> on_appear;
  std::function<void(const Agent&, Departure)> on_disappear;
};

Client::Client(const Options& options) : impl_(std::make_unique<Impl>(options)) {}
Client::Client(Client&&) noexcept = default;
Client& Client::operator=(Client&&) noexcept = default;
Client::~Client() = default;

bool Client::poll(std::chrono::milliseconds timeout) {
  // The connection and the crowd are in the middle of a change while a callback runs.
  if (std::exchange(impl_->is_polling, true)) return !error();
  const std::unique_ptr<bool, void (*)(bool*)> on_leaving(&impl_->is_polling,
                                                          [](bool* flag) { *flag = false; });
  impl_->forgive_absence();
  if (!error()) impl_->reactor.receive(std::min(timeout, kLongestWait));
  impl_->peer.handle_time(impl_->polled_at = Clock::now());
  impl_->sockets->flush();
  return !error();
}

bool Client::connected() const { return impl_->peer.connected(); }

const v1::Error* Client::interruption() const {
  const std::optional<v1::Error>& error = impl_->peer.interruption();
  return error ? &*error : nullptr;
}

const v1::Error* Client::error() const {
  const std::optional<v1::Error>& error = impl_->peer.error();
  return error ? &*error : nullptr;
}

void Client::send(v1::Request request, ReplyHandler done) {
  impl_->peer.send(std::move(request), std::move(done));
  impl_->sockets->flush();
}

v1::Reply Client::call(v1::Request request) {
  if (impl_->is_polling)
    return error_reply(invalid("", "call cannot wait inside a callback; use send"));
  v1::Reply reply;
  bool answered = false;
  send(std::move(request), [&](const v1::Reply& answer) {
    reply = answer;
    answered = true;
  });
  while (!answered) poll(kLongestWait);
  return reply;
}

v1::Reply Client::call(const v1::Command& command) {
  v1::Request request;
  *request.add_commands() = command;
  return call(std::move(request));
}

void Client::report_move(const v1::MoveTarget& move) {
  impl_->peer.report_move(move);
  impl_->sockets->flush();
}

void Client::set_view(const v1::View& view) {
  impl_->peer.set_view(view);
  impl_->sockets->flush();
}

void Client::set_token(const std::string& token) {
  impl_->peer.set_token(token);
  impl_->sockets->flush();
}

void Client::on_snapshot(std::function<void(const Snapshot&)> handler) {
  impl_->on_snapshot = std::move(handler);
}

void Client::on_appear(std::function<void(const Agent&, Arrival)> handler) {
  impl_->on_appear = std::move(handler);
}

void Client::on_disappear(std::function<void(const Agent&, Departure)> handler) {
  impl_->on_disappear = std::move(handler);
}

void Client::on_scene(std::function<void(const v1::SceneUpdate&)> handler) {
  impl_->peer.on_scene = std::move(handler);
}

void Client::on_events(std::function<void(const v1::Events&)> handler) {
  impl_->peer.on_events = std::move(handler);
}

Client::Picture Client::interpolate() {
  const ShownTime time = impl_->peer.shown_time(Clock::now());
  impl_->shown.fill(impl_->peer, time);
  return {time.tick, impl_->shown.agents, impl_->shown.targets};
}

std::span<const Client::Agent> Client::agents() const { return impl_->newest().agents; }
std::span<const Client::Target> Client::targets() const { return impl_->newest().targets; }

const std::map<std::string, v1::Obstacle>& Client::obstacles() const {
  return impl_->peer.scene.obstacles;
}
const std::map<std::string, v1::Link>& Client::links() const { return impl_->peer.scene.links; }
const v1::Surface* Client::surface() const { return impl_->peer.scene.surface.get(); }

const std::map<uint32_t, v1::ProfileInfo>& Client::profiles() const {
  return impl_->peer.scene.profiles;
}

Client::Session Client::session() const {
  const std::optional<v1::Welcome>& welcome = impl_->peer.welcome();
  if (!welcome) return {};
  return {.room = welcome->room(),
          .epoch = welcome->epoch(),
          .tick_hz = welcome->tick_hz(),
          .role = welcome->role(),
          .subject = welcome->subject(),
          .target = welcome->target(),
          .bounds = welcome->has_bounds() ? std::optional(welcome->bounds()) : std::nullopt,
          .y_down = welcome->y_down(),
          .stream_error = 1.0 * welcome->error_bound() / kWireUnitsPerMeter};
}

Client::Stats Client::stats() const {
  Stats stats = impl_->peer.stats();
  stats.snapshots = impl_->snapshots;
  return stats;
}

}  // namespace hordewire
