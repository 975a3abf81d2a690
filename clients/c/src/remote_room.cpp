#include "clients/c/src/remote_room.h"

#include "clients/c/src/connect_options.h"
#include "clients/c/src/last_error.h"
#include "clients/c/src/wall_mirror.h"
#include "proto/schema/reflect.h"

namespace hordewire::capi {
namespace {

static_assert(int{HW_TRANSPORT_NONE} == v1::TRANSPORT_AUTO &&
              int{HW_TRANSPORT_UDP} == v1::TRANSPORT_UDP &&
              int{HW_TRANSPORT_TCP} == v1::TRANSPORT_TCP);
static_assert(int{HW_AGENT_CROSSING} == v1::AgentState_MAX &&
              -int{HW_ERROR_RATE_LIMITED} == v1::ErrorCode_MAX);

int32_t cause_of(const Client::Departure& departure) {
  if (departure.cause == Client::Departure::Cause::kLeftView) return HW_DEPARTED_LEFT_VIEW;
  if (departure.cause == Client::Departure::Cause::kLost) return HW_DEPARTED_LOST;
  return departure.killed ? HW_DEPARTED_KILLED : HW_DEPARTED_DESPAWNED;
}

bool changes_more_than_targets(const v1::SceneUpdate& update) {
  return update.has_surface() || !update.obstacles().empty() || !update.links().empty() ||
         !update.profiles().empty() || !update.removed_obstacles().empty() ||
         !update.removed_links().empty();
}

void describe_session(const Client::Session& session, RoomStatus& status) {
  const v1::Bounds bounds = session.bounds.value_or(v1::Bounds());
  status.room = session.room;
  status.own_target = session.target;
  status.numbers.tick_hz = session.tick_hz;
  status.numbers.epoch = session.epoch;
  status.numbers.y_down = session.y_down;
  status.numbers.min_x = static_cast<float>(bounds.min().x());
  status.numbers.min_y = static_cast<float>(bounds.min().y());
  status.numbers.max_x = static_cast<float>(bounds.max().x());
  status.numbers.max_y = static_cast<float>(bounds.max().y());
}

Fault only_local() {
  return {FaultCode::kConflict, "room", "is on a server, and only a local room can do this"};
}

class RemoteRoom final : public RoomSource {
 public:
  explicit RemoteRoom(const Client::Options& options) : client_(options) {
    client_.on_snapshot([this](const Client::Snapshot& snapshot) {
      tick_ = snapshot.tick;
      is_whole_ = snapshot.whole;
    });
    client_.on_appear([this](const Client::Agent& agent, Client::Arrival arrival) {
      turnover.note_appearance(
          agent, arrival == Client::Arrival::kSpawned ? HW_APPEARED_SPAWNED : HW_APPEARED_IN_VIEW);
    });
    client_.on_disappear([this](const Client::Agent& agent, Client::Departure departure) {
      turnover.note_departure(agent, cause_of(departure), departure.reason);
    });
    client_.on_scene([this](const v1::SceneUpdate& update) { handle_scene(update); });
    client_.on_events([this](const v1::Events& page) {
      if (page.gap()) events.add_gap();
      for (const v1::Event& event : page.events()) events.add(event);
    });
  }

  const v1::Error* error() const { return client_.error(); }

  Client::Picture poll(double /*elapsed_seconds*/) override {
    client_.poll();
    return client_.interpolate();
  }

  void describe(RoomStatus& status) override {
    const Client::Stats stats = client_.stats();
    const v1::Error* trouble = client_.error() ? client_.error() : client_.interruption();
    // Copying a session allocates, and it changes only with a new connection.
    if ((client_.connected() || trouble) &&
        std::exchange(described_connection_, stats.reconnects) != stats.reconnects)
      describe_session(client_.session(), status);
    hw_status& numbers = status.numbers;
    numbers.state = client_.error()       ? HW_STATE_ENDED
                    : trouble             ? HW_STATE_RECONNECTING
                    : client_.connected() ? HW_STATE_READY
                                          : HW_STATE_CONNECTING;
    numbers.error = trouble ? result_of(to_fault(*trouble).code) : HW_OK;
    trouble ? void(status.error_message = to_fault(*trouble).text()) : status.error_message.clear();
    numbers.tick = tick_;
    numbers.has_whole_view = is_whole_;
    numbers.scene_revision = scene_revision_;
    numbers.transport = stats.transport;
    numbers.bytes_received = stats.bytes_received;
    numbers.frames_received = stats.frames;
    numbers.frames_lost = stats.frames_lost;
    numbers.reconnects = stats.reconnects;
  }

  void send(v1::Request request, Client::ReplyHandler done) override {
    client_.send(std::move(request), std::move(done));
  }
  v1::Reply call(v1::Request request) override { return client_.call(std::move(request)); }
  MaybeFault report_move(const v1::Request& move) override {
    if (client_.error()) return to_fault(*client_.error());
    client_.report_move(move.commands(0).move_target());
    return {};
  }
  void set_view(const v1::View& view) override { client_.set_view(view); }
  void set_token(const std::string& token) override { client_.set_token(token); }

  const Level* level() override { return scene_connection_ ? walls_.level_of(client_) : nullptr; }
  void for_each_obstacle(const Visit<v1::Obstacle>& visit) const override {
    for (const auto& [id, obstacle] : client_.obstacles()) visit(obstacle);
  }
  void for_each_link(const Visit<v1::Link>& visit) const override {
    for (const auto& [id, link] : client_.links()) visit(link);
  }
  void for_each_profile(const Visit<v1::ProfileInfo>& visit) const override {
    for (const auto& [number, profile] : client_.profiles()) visit(profile);
  }
  v1::Surface surface() const override {
    return client_.surface() ? *client_.surface() : v1::Surface();
  }

  Result<uint64_t> state_hash() const override { return only_local(); }
  MaybeFault save(std::string& /*out*/) const override { return only_local(); }

 private:
  void handle_scene(const v1::SceneUpdate& update) {
    const uint64_t connection = client_.stats().reconnects;
    const bool is_whole = std::exchange(scene_connection_, connection) != connection;
    is_whole ? walls_.forget() : walls_.note(update);
    if (is_whole || changes_more_than_targets(update)) ++scene_revision_;
  }

  WallMirror walls_;
  uint64_t tick_ = 0;
  bool is_whole_ = false;
  uint64_t scene_revision_ = 0;
  /// These two name a connection by how many reconnects came before it.
  std::optional<uint64_t> described_connection_;
  std::optional<uint64_t> scene_connection_;
  /// This comes last, so that it goes before all that its handlers use.
  Client client_;
};

}  // namespace

Result<std::unique_ptr<RoomSource>> connect_room(std::string_view options_json) {
  const Result<Client::Options> options = parse_connect_options(options_json);
  if (!options) return options.fault();
  auto room = std::make_unique<RemoteRoom>(*options);
  // Nothing has been received yet, so this can only be a file that cannot be read.
  if (room->error() && room->error()->code() == v1::ERROR_CODE_INVALID_ARGUMENT)
    return invalid("ca_file", to_fault(*room->error()).text());
  return std::unique_ptr<RoomSource>(std::move(room));
}

}  // namespace hordewire::capi
