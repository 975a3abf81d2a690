// A match, played with the real programs over real sockets.

#include <gtest/gtest.h>

#include <csignal>

#include "proto/schema/call.h"
#include "tests/e2e/programs.h"
#include "tests/support/scenario.h"

namespace hordewire {
namespace {

using namespace std::chrono_literals;

/// Positions at 25 a second.
using Walk = std::vector<Vec2>;

struct Venue {
  std::string map;
  size_t agents = 0;
  std::string spawn_area;
  std::vector<Walk> walks;
  /// A stretch of an aisle that the horde uses, and a door across its upstream end.
  Rect aisle;
  std::string door;
};

class Match {
 public:
  explicit Match(const Venue& venue)
      : venue_(venue),
        server_({"serve",
                 dir_.write(
                     "match.toml",
                     fmt::format(
                         "paused = true\nlevel.file = '{}'\n[[spawns]]\ncount = {}\narea.box = {}",
                         venue.map, venue.agents, venue.spawn_area))}),
        udp_(watcher("udp")),
        tcp_(watcher("tcp")),
        player_({.server = server_.address()}) {
    for (size_t i = 0; i < venue.walks.size(); ++i) player_.call(place("set_target", i));
    while (player_.call(*parse_call("status", "")).results(0).status().clients() < 3)
      player_.poll(10ms);
  }

  /// Steps the paused room a tick at a time, so that the outcome does not depend on the machine.
  void play(int ticks) {
    for (int tick = 0; tick < ticks; ++tick, ++frame_) {
      for (size_t i = 0; i < venue_.walks.size(); ++i) player_.send(place("move_target", i));
      ASSERT_EQ(player_.call(*parse_call("step", "")).error().message(), "");
    }
  }

  /// Lets the room run by its own clock, with moves sent as a game sends them.
  void play_live(int snapshots) {
    ASSERT_EQ(server_.call("resume").exit_code, 0);
    for (const uint64_t end = player_.stats().snapshots + snapshots;
         player_.stats().snapshots < end; ++frame_) {
      for (size_t i = 0; i < venue_.walks.size(); ++i)
        player_.report_move(place("move_target", i).commands(0).move_target());
      ASSERT_TRUE(player_.poll(33ms));
    }
    ASSERT_EQ(server_.call("pause").exit_code, 0);
  }

  /// The server's own crowd, which the watchers are given time to receive.
  Bodies look() {
    const Json reply = server_.call("list_agents").json();
    Bodies bodies;
    for (const Json& agent : reply["agents"]) {
      const auto vec = [&](const char* name) { return Vec2{agent[name]["x"], agent[name]["y"]}; };
      bodies.push_back({agent["id"], vec("position"), vec("velocity")});
    }
    seen_[reply["tick"]] = bodies;
    for (const uint64_t end = player_.stats().snapshots + 8;
         player_.stats().snapshots < end && player_.poll(50ms);) {
    }
    return bodies;
  }

  void expect_watchers_agree() {
    for (const auto& [process, transport] : {std::pair(&udp_, "udp"), {&tcp_, "tcp"}}) {
      const Finished watch = process->finish(SIGINT);
      ASSERT_EQ(watch.exit_code, 0) << watch.err;
      EXPECT_EQ(watch.json()["transport"], transport);
      EXPECT_EQ(watch.json()["agents"], venue_.agents);
      const auto trace = read_trace(dir_ / transport);
      for (const auto& [tick, bodies] : seen_) {
        for (const Body& body : bodies) {
          ASSERT_LE(length(trace.at({tick, body.id}) - body.position), 1.0 / 64)
              << transport << " at tick " << tick;
        }
      }
    }
  }

  const LiveServer& server() const { return server_; }

 private:
  Process watcher(const std::string& transport) const {
    return Process({"hordewire-cli", "watch", "--server", server_.address(), "--transport",
                    transport, "--trace", dir_ / transport, "--seconds", "300", "--json"});
  }

  /// Walks are played there and back again.
  v1::Request place(std::string_view command, size_t target) const {
    const Walk& walk = venue_.walks[target];
    const size_t along = frame_ * 25 / 30 % (2 * walk.size());
    const Vec2 at = walk[along < walk.size() ? along : 2 * walk.size() - 1 - along];
    return *parse_call(command,
                       fmt::format(R"({{"id": "p{}", "position": [{}, {}]}})", target, at.x, at.y));
  }

  const Venue& venue_;
  TempDir dir_;
  LiveServer server_;
  Process udp_;
  Process tcp_;
  Client player_;
  size_t frame_ = 0;
  std::map<uint64_t, Bodies> seen_;
};

void play_match(const Venue& venue) {
  Match match(venue);
  const auto in_aisle = [&](const Body& body) { return venue.aisle.contains(body.position); };
  const auto faster_than = [](double speed) {
    return [=](const Body& body) { return length(body.velocity) > speed; };
  };
  const auto distance = [&](const Body& body) { return length(body.position - venue.walks[0][0]); };
  const double distance_at_first = mean(match.look(), distance);
  match.play(90);
  const Bodies open = match.look();
  EXPECT_GE(count(open, in_aisle), 3);
  EXPECT_LT(count(open, faster_than(5.5)), venue.agents / 100);

  ASSERT_EQ(
      match.server().call("set_obstacle", R"({"id": "door", "box": )" + venue.door + "}").exit_code,
      0);
  match.play(120);
  EXPECT_EQ(count(match.look(), in_aisle), 0);

  ASSERT_EQ(
      match.server()
          .call("set_profile", R"({"name": "default", "profile": {"movement": {"max_speed": 8}}})")
          .exit_code,
      0);
  match.play(30);
  EXPECT_GT(count(match.look(), faster_than(5.5)), venue.agents / 10);

  match.play_live(20);
  match.look();
  match.play(900);
  EXPECT_LT(mean(match.look(), distance), distance_at_first / 3);
  match.expect_watchers_agree();
}

TEST(Match, AHordeChasesPlayersThroughTheDepot) {
  Venue venue{HORDEWIRE_ROOT "/scenes/depot.map",
              300,
              "{center = [53, 11], size = [18, 18]}",
              {},
              {{34, 10}, {42, 12}},
              R"({"center": [42.5, 11], "size": [0.4, 2]})"};
  for (int player = 0; player < 3; ++player) {
    Walk& walk = venue.walks.emplace_back();
    for (int i = 0; i < 200; ++i)
      walk.push_back(Vec2{10, 9} + direction_at(player / 3.0 + i / 400.0) * 4);
  }
  play_match(venue);
}

TEST(Match, TwoThousandChaseRecordedPedestriansThroughTheWarehouse) {
  Venue venue{public_data("movingai/warehouse-10-20-10-2-1.map"),
              2000,
              "{center = [90, 31.5], size = [130, 61]}",
              {},
              {{27, 31}, {35, 32}},
              R"({"center": [35.5, 31.5], "size": [0.4, 1]})"};
  std::ifstream recording(public_data("pedestrians/traj_UNI_CORR_500_01.txt"));
  if (venue.map.empty() || !recording)
    GTEST_SKIP() << "the warehouse and the pedestrians are not here";
  venue.walks.resize(5);
  for (std::string line; std::getline(recording, line);) {
    size_t person = 0;
    int frame = 0;
    Vec2 at;
    std::istringstream(line) >> person >> frame >> at.x >> at.y;
    if (person >= 1 && person <= venue.walks.size())
      venue.walks[person - 1].push_back(at + Vec2{12, 30});
  }
  play_match(venue);
}

}  // namespace
}  // namespace hordewire
