#include "tests/fuzz/targets.h"

#include <array>

#include "base/text.h"
#include "clients/cpp/src/peer.h"
#include "clients/cpp/src/pictures.h"
#include "proto/schema/call.h"
#include "proto/wire/bytes.h"
#include "proto/wire/jwt.h"
#include "server/access/token.h"
#include "server/http/chunked_body.h"
#include "server/http/exchange.h"
#include "server/session/session.h"
#include "tests/support/fake_host.h"
#include "tests/support/random_commands.h"
#include "tests/support/scenario.h"
#include "tests/support/storeys.h"

namespace hordewire {
namespace {

using namespace std::chrono_literals;

stored::Simulation saved(const std::string& scene) {
  stored::Simulation room;
  Scenario(scene).simulation().save(room);
  return room;
}

/// With no walls, since finding routes would take most of a run.
const stored::Simulation& open_field() {
  static const stored::Simulation room = saved(target_at({}, "t0") + horde_in(4, {}, 5));
  return room;
}

/// A small server and one client, joined by a perfect link.
class Rig {
 public:
  // The limit on memory keeps a lawful spawn of millions from passing for a hang.
  explicit Rig(const stored::Simulation& start = open_field())
      : hub_(host_, {.max_memory_bytes = kMiB}), peer({}, host_.now()) {
    hub_.rooms().open(
        {.room = "r", .snapshot_every = 1, .simulation = std::move(*Simulation::restore(start))});
    session =
        std::make_shared<Session>(hub_, 1,
                                  Session::Link{[] {},
                                                [this](const Address&, std::string_view bytes) {
                                                  peer.handle_datagram(now(), bytes);
                                                }});
  }
  Rig(const Rig&) = delete;
  Rig& operator=(const Rig&) = delete;
  ~Rig() {
    session.reset();
    hub_.shut_down();
    host_.drop_tasks();
  }

  void tick() {
    host_.pass(34ms);
    session->handle_time();
    while (const SharedBlock bytes = session->poll_bytes()) peer.handle_bytes(now(), *bytes);
    peer.handle_time(now());
    PictureBuffer().fill(peer, peer.shown_time(now()));
  }
  void connect() {
    session->handle_bytes(peer.take_bytes());
    for (int round = 0; round < 3; ++round) {
      tick();
      for (const std::string& datagram : peer.take_datagrams())
        session->handle_datagram("there", datagram);
    }
  }
  /// A method, a target and a body, with a space or a line's end after the first two.
  void http(std::string_view text, std::map<std::string, std::string> headers = {}) {
    const size_t space = std::min(text.find(' '), text.size());
    const size_t line = std::min(text.find('\n', space), text.size());
    const std::string body(text.substr(line));
    const std::string target(text.substr(space, line - space).substr(space < line ? 1 : 0));
    const auto exchange = std::make_shared<Exchange>(
        hub_, HttpHead{std::string(text.substr(0, space)), target, std::move(headers), body.size()},
        std::nullopt);
    if (exchange->refusal() || exchange->wants_websocket()) return;
    exchange->serve(body, [](const HttpResponse& response) {
      must_hold(response.status != 500, "bad input is no server error");
    });
    tick();
  }
  Instant now() const { return host_.now(); }

 private:
  FakeHost host_;
  Hub hub_;

 public:
  Peer peer;
  std::shared_ptr<Session> session;
};

std::string joined(const std::vector<std::string>& parts) {
  std::string input;
  for (const std::string& part : parts) append_message(input, part);
  return input;
}

std::vector<std::string> messages_in(std::string_view input, size_t piece_bytes) {
  MessageReader reader;
  std::vector<std::string> messages;
  for (size_t at = 0; at < input.size(); at += piece_bytes) {
    reader.feed(input.substr(at, piece_bytes));
    for (auto next = reader.next(kKiB); !next || *next; next = reader.next(kKiB)) {
      if (!next) return messages;
      messages.emplace_back(**next);
    }
  }
  return messages;
}

/// The same bytes, as a stream to the server and as one to a client.
void fuzz_framing(std::string_view input) {
  must_hold(messages_in(input, 1) == messages_in(input, input.size()),
            "how a stream is cut changes nothing");
  Rig rig;
  rig.session->handle_bytes(kPreamble);
  rig.session->handle_bytes(input);
  for (int i = 0; i < 2; ++i) rig.tick();
  Peer client({}, rig.now());
  client.handle_bytes(rig.now(), input);
  client.handle_time(rig.now());
  PictureBuffer().fill(client, client.shown_time(rig.now()));
}

std::vector<std::string> framing_seeds() {
  Rig rig;
  RandomCommands commands(1);
  for (int i = 0; i < 3; ++i) rig.peer.send(commands.next(), {});
  rig.peer.set_view({});
  const std::string up = rig.peer.take_bytes();
  rig.session->handle_bytes(up);
  std::string down;
  while (const SharedBlock bytes = rig.session->poll_bytes()) down += *bytes;
  v1::ServerMessage part;
  part.mutable_part()->set_data(std::string(parts_of(down).front()));
  part.mutable_part()->set_last(true);
  return {up.substr(kPreamble.size()), down, joined({part.SerializeAsString()})};
}

/// Each part goes both ways, as it is and as the payload of a datagram that opens.
void fuzz_datagrams(std::string_view input) {
  Rig rig;
  rig.connect();
  const v1::Welcome& keys = rig.peer.welcome().value();
  Seal up(keys.connection_id(), keys.client_key(), keys.server_key());
  Seal down(keys.connection_id(), keys.server_key(), keys.client_key());
  for (int used = 0; used < 20; ++used) {
    // Past the counters that the real ends have used.
    up.seal("");
    down.seal("");
  }
  for (const std::string_view part : parts_of(input)) {
    for (const std::string& datagram : {std::string(part), up.seal(part)})
      rig.session->handle_datagram("there", datagram);
    for (const std::string& datagram : {std::string(part), down.seal(part)})
      rig.peer.handle_datagram(rig.now(), datagram);
  }
  rig.tick();
  must_hold(!rig.session->close_reason(), "no datagram closes a connection");
}

/// A few snapshots' frames, in which agents move, come and go.
std::vector<std::string> frames_of_a_match(v1::Encoding encoding) {
  Scenario scenario(playground(25) + decks_over_the_playground());
  scenario.call("set_profile", R"({"name": "runner", "profile": {"health": {"max": 9}}})");
  scenario.call("damage", R"({"amount": 3, "agents": {"profiles": ["runner"]}})");
  scenario.call("update_agents", R"({"agents": {"ids": [9]}, "position": [-17, 0, 1.5]})");
  ChunkTable table;
  Snapshot snapshot;
  Replicator viewer(encoding, 33ms, 1e6);
  std::vector<std::string> frames;
  for (Instant now; snapshot.sequence < 6; now += 33ms) {
    scenario.run_ticks(4);
    scenario.call("despawn", fmt::format(R"({{"agents": {{"ids": [{}]}}}})", ++snapshot.sequence));
    add_deaths(scenario.simulation().take_changes(), snapshot);
    capture(scenario.world(), snapshot);
    snapshot.time_us += 33'000;
    table.update(snapshot);
    viewer.note_deaths(table);
    if (snapshot.sequence == 3) continue;  // Its steps then come late.
    viewer.send_frames(now, table, Disc::everything(), true,
                       [&](std::string_view frame) { frames.emplace_back(frame); });
  }
  return frames;
}

std::vector<std::string> datagram_seeds() {
  v1::ClientDatagram message;
  for (const int number : {1, 2}) message.mutable_ack()->add_runs(number);
  *message.mutable_move_target() =
      parse_call("move_target", R"({"id": "t1", "position": [1, 2]})")->commands(0).move_target();
  message.set_probe(std::string(50, 0));
  message.set_echo(5);
  return {joined({message.SerializeAsString()}), joined(frames_of_a_match(v1::ENCODING_COMPACT))};
}

void fuzz_snapshots(std::string_view input) {
  Replica replica;
  replica.start({.error_bound = 4}, false);
  std::array<ptrdiff_t, kLayerCount> alive{};
  replica.on_birth = [&](Layer layer, const Replica::Entity&) { ++alive[size_t(layer)]; };
  replica.on_death = [&](Layer layer, const Replica::Entity&, std::optional<uint32_t>) {
    --alive[size_t(layer)];
  };
  for (const std::string_view part : parts_of(input)) {
    v1::ServerMessage message;
    if (!message.ParseFromString(std::string(part))) continue;
    message.has_frame() ? void(replica.apply(message.frame()))
                        : replica.start({.error_bound = 4}, part.empty());
    const uint64_t time_us = replica.newest().time_us;
    const ShownTime shown{time_us, replica.tick_at(time_us)};
    replica.note_shown(shown);
    for (const Layer layer : {Layer::kAgents, Layer::kTargets}) {
      must_hold(std::ssize(replica.entities(layer)) == alive[size_t(layer)],
                "births and deaths add up");
      for (const Replica::Entity& entity : replica.entities(layer)) {
        must_hold(replica.find(layer, entity.record.id) == &entity, "an id is held once");
        must_hold(std::isfinite(replica.pose_at(entity, shown).x), "an agent is drawn somewhere");
      }
    }
  }
}

std::vector<std::string> snapshot_seeds() {
  return {joined(frames_of_a_match(v1::ENCODING_COMPACT)),
          joined(frames_of_a_match(v1::ENCODING_PLAIN))};
}

/// Requests with a zero byte between them. Each is tried over HTTP, and as a token.
template <bool kHasFloors>
void fuzz_commands(std::string_view input) {
  // Each run cuts the surface into floors again, so it is a small one.
  static const std::string decks = Storeys()
                                       .slab({-9, -4}, {7, 4})
                                       .slab({-7, -2}, {-1, 2}, 0, 3)
                                       .slab({-1, -3}, {6, 3}, 3)
                                       .toml();
  static const stored::Simulation start = saved(playground(10) + (kHasFloors ? decks : ""));
  Rig rig(start);
  for (const std::string_view request : split(input, 0)) {
    rig.http(request);
    must_hold(!verify_token(request, std::array{std::string(32, 'k')}, 0),
              "no token passes without the key");
  }
}

std::vector<std::string> command_seeds() {
  std::vector<std::string> seeds{
      "GET /v1/rooms/r/events?after=1&epoch=3&kinds=spawned,target_seen&wait=0",
      "DELETE /v1/rooms/%72",
      "PUT /v1/rooms/new\n{\"tick_hz\": 20, \"spawns\": [{\"positions\": [[1, 2]]}]}",
      sign_token(Grant::open(), std::string(32, 'x'))};
  const auto add = [&](std::string_view name, std::string_view body) {
    seeds.push_back(fmt::format("POST /v1/rooms/r/{}\n{}", name, body));
  };
  RandomCommands commands(1);
  for (int i = 0; i < 40; ++i) {
    commands.with_heights = i % 2 == 0;
    std::string& seed = seeds.emplace_back();
    for (int j = 0; j < 5; ++j)
      seed += "POST /v1/rooms/r/batch\n" + to_json(commands.next()) + '\0';
  }
  add("kick", R"({"subject": "a"})");
  add("status", "{}");
  seeds.emplace_back("GET /v1/rooms");
  add("raycast",
      R"({"origin": [0, 1], "direction": [1, 0], "max_distance": 50, "radius": 0.5, "at_tick": 0.5})");
  add("overlap",
      R"({"area": {"ring": {"around_target": "t1", "inner_radius": 1, "outer_radius": 20}}, "visible_from": [1, 1]})");
  add("nearest", R"({"position": [0, 0], "count": 3, "filter": {"states": ["idle"]}})");
  add("line_of_sight", R"({"from": [-5, 5], "to": [5, 5], "obstacle_tags": ["wall"]})");
  add("set_obstacle", R"({"id": "p", "polygon": {"points": [[0, 0], [9, 0], [4, 2], [4, 9]]}})");
  add("explain", R"({"id": 3})");
  add("get_scene", R"({"format": "toml", "agents": true})");
  return seeds;
}

/// The values of the headers that the server reads, with a zero byte between them.
void fuzz_headers(std::string_view input) {
  constexpr std::array kNames{"host",
                              "origin",
                              "authorization",
                              "idempotency-key",
                              "transfer-encoding",
                              "content-encoding"};
  std::map<std::string, std::string> headers;
  for (size_t i = 0; const std::string_view value : split(input, 0))
    headers[kNames[i++ % kNames.size()]] = value;
  Rig().http("POST /v1/rooms/r/resume\n{}", std::move(headers));
}

std::vector<std::string> header_seeds() {
  using namespace std::string_literals;
  return {"localhost:7700\0http://localhost:7700\0Bearer a.b.c\0\"k-1\"\0chunked\0identity"s,
          "[::1]:80\0http://[::1]\0\0k"s};
}

/// Chance gives no right signature, so the input is signed, and then read as a token's claims.
void fuzz_claims(std::string_view input) {
  const OrderedJson claims = OrderedJson::parse(input, nullptr, false);
  if (claims.is_discarded()) return;
  const std::array keys{std::string(32, 'k')};
  const auto grant = verify_token(sign_jwt(claims, keys[0]), keys, 0);
  must_hold(grant || !grant.fault().message.empty(), "a refusal says why");
}

std::vector<std::string> claim_seeds() {
  return {R"({"sub":"a","role":"player","room":"r","target":"t","exp":9,"aud":["hordewire"]})"};
}

void fuzz_checkpoint(std::string_view input) {
  stored::Simulation in;
  if (!in.ParseFromString(std::string(input))) return;
  const auto room = Simulation::restore(in);
  must_hold(room ? !(*room)->state_hash().empty() : !room.fault().message.empty(),
            "a checkpoint opens, or its refusal says why");
}

std::vector<std::string> checkpoint_seeds() {
  return {open_field().SerializeAsString(),
          saved(target_at({}) + wall_from({2, -2}, {2, 2}) + horde_in(2, {5, 0}, 2))
              .SerializeAsString()};
}

}  // namespace

void must_hold(bool condition, const char* promise) {
  if (!condition) throw std::logic_error(std::string("broken: ") + promise);
}

std::vector<std::string_view> parts_of(std::string_view input) {
  std::vector<std::string_view> parts;
  while (!input.empty()) {
    const size_t size = take_varint(input).value_or(input.size());
    input.remove_prefix(parts.emplace_back(input.substr(0, size)).size());
  }
  return parts;
}

namespace {

/// The input, as a chunked body, whole and a byte at a time.
void fuzz_chunks(std::string_view input) {
  constexpr size_t kLimit = 4096;
  ChunkedBody whole(kLimit);
  std::string rest(input);
  const bool whole_fails = whole.read(rest).has_value();
  ChunkedBody bytewise(kLimit);
  std::string pending;
  bool bytewise_fails = false;
  for (size_t i = 0; i < input.size() && !bytewise_fails; ++i)
    bytewise_fails = bytewise.read(pending += input[i]).has_value();
  must_hold(whole.size() <= kLimit, "a body keeps to its limit");
  must_hold(whole_fails == bytewise_fails && whole.is_complete() == bytewise.is_complete() &&
                whole.take() == bytewise.take() && (whole_fails || rest == pending),
            "how a body is cut into packets changes nothing");
}

std::vector<std::string> chunk_seeds() {
  return {"2\r\n{}\r\n0\r\n\r\n", "A;x=y\r\n0123456789\r\n1\r\na\r\n0\r\nA: b\r\n\r\nGET"};
}

}  // namespace

std::span<const FuzzTarget> fuzz_targets() {
  static constexpr auto kAll =
      std::to_array<FuzzTarget>({{"chunks", fuzz_chunks, chunk_seeds},
                                 {"framing", fuzz_framing, framing_seeds},
                                 {"datagrams", fuzz_datagrams, datagram_seeds},
                                 {"snapshots", fuzz_snapshots, snapshot_seeds},
                                 {"commands", fuzz_commands<false>, command_seeds},
                                 {"storeys", fuzz_commands<true>, command_seeds},
                                 {"headers", fuzz_headers, header_seeds},
                                 {"claims", fuzz_claims, claim_seeds},
                                 {"checkpoint", fuzz_checkpoint, checkpoint_seeds},
                                 {"scenes", fuzz_scene, scene_seeds},
                                 {"levels", fuzz_level_files, level_file_seeds},
                                 {"gltf", fuzz_gltf, gltf_seeds},
                                 {"detour", fuzz_detour_set, detour_set_seeds},
                                 {"floors", fuzz_floors, floor_seeds},
                                 {"journal", fuzz_journal, journal_seeds},
                                 {"options", fuzz_connect_options, connect_option_seeds},
                                 {"saves", fuzz_saved_room, saved_room_seeds}});
  return kAll;
}

}  // namespace hordewire
