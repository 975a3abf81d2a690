#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <csignal>
#include <thread>

#include "clients/load/audit.h"
#include "clients/load/capacity.h"
#include "clients/load/report.h"
#include "clients/load/result.h"
#include "clients/load/threshold.h"
#include "tests/e2e/programs.h"
#include "tests/e2e/sockets.h"
#include "tests/support/fake_network.h"
#include "tests/support/scenario.h"

namespace hordewire {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;
using testing::Not;

/// The tests share their machine, which may hold the tester up.
void expect_exit(const Finished& run, const Json& result, int code) {
  EXPECT_EQ(run.exit_code, result["tester_behind"] == "" ? code : 3) << run.err;
}

TEST(Load, BotsPlayThroughLossAndDelayAndTheResultSaysWhatTheySaw) {
  const TempDir dir;
  const Finished run = run_program({"hordewire-load",
                                    "--rooms",
                                    "2",
                                    "--clients",
                                    "6",
                                    "--players",
                                    "3",
                                    "--decode",
                                    "50",
                                    "--seconds",
                                    "3",
                                    "--loss",
                                    "10",
                                    "--rtt-ms",
                                    "80",
                                    "--key-file",
                                    dir.write("key", std::string(32, 'k')),
                                    "--threshold",
                                    "Tick_ms.p99 < 9000",
                                    "--json",
                                    dir / "r.json",
                                    "--html",
                                    dir / "r.html"});
  const Json result = Json::parse(read_file(dir / "r.json"));
  expect_exit(run, result, 0);
  EXPECT_EQ(std::tuple(result["clients"], result["mismatches"], result["errors"]),
            std::tuple(12, 0, 0))
      << result["error_messages"];
  EXPECT_GT(result["agents_checked"], 100);
  EXPECT_GT(result["hits"], 0);
  EXPECT_GT(result["tick_ms"]["p50"], 0);
  EXPECT_GT(result["command_ms"]["p50"], 75);
  EXPECT_GT(result["state_age_ms"]["p50"], 40);
  const Json& each = result["each_client"];
  EXPECT_EQ(std::count_if(each.begin(), each.end(),
                          [](const Json& client) { return client["agents_in_view"].is_null(); }),
            6);
  EXPECT_TRUE(std::any_of(each.begin(), each.end(),
                          [](const Json& client) { return client["frames_lost"] > 0; }));
  EXPECT_THAT(run.out, HasSubstr("ok     tick_ms.p99<9000"));
  EXPECT_THAT(read_file(dir / "r.html"),
              testing::AllOf(HasSubstr("<polyline"), Not(HasSubstr("http"))));
}

TEST(Load, AStallOfTheServerShowsInLatencyMissesAThresholdAndLeavesNoRoom) {
  const LiveServer server({"serve"});
  Process load({"hordewire-load", "--server", server.address(), "--ramp", "0", "--seconds", "4",
                "--threshold", "command_ms.max<400", "--json", "-"});
  wait_for("the measuring", [&] { return load.log().find("measure") != std::string::npos; });
  kill(server.process().pid(), SIGSTOP);
  std::this_thread::sleep_for(1200ms);
  kill(server.process().pid(), SIGCONT);
  const Finished run = load.finish();
  expect_exit(run, run.json(), 1);
  EXPECT_GT(run.json()["command_ms"]["max"], 600);
  EXPECT_GT(run.json()["dropped_ticks"], 20);
  EXPECT_EQ(server.call("list_rooms").json()["rooms"], Json::array());
}

TEST(Load, ItSaysWhenItFellBehindItself) {
  Process load({"hordewire-load", "--ramp", "0", "--seconds", "3"});
  wait_for("the measuring", [&] { return load.log().find("measure") != std::string::npos; });
  kill(load.pid(), SIGSTOP);
  std::this_thread::sleep_for(1s);
  kill(load.pid(), SIGCONT);
  const Finished run = load.finish();
  EXPECT_EQ(run.exit_code, 3);
  EXPECT_THAT(run.out, HasSubstr("the tester itself fell behind"));
}

TEST(Load, BadUsageIsRefusedBeforeAnythingRuns) {
  for (const auto& [flag, words] : std::vector<std::pair<std::string, std::string>>{
           {"--threshold=tick_ms.p98<16", "did you mean"},
           {"--threshold=tick_ms.p99=16", "such as"},
           {"--threshold=errors<nan", "such as"},
           {"--seconds=nan", "--seconds"},
           {"--seconds=3601", "--seconds"},
           {"--preset=huge", "--preset"},
           {"--html=/no/such/r.html", "cannot be written"}}) {
    const Finished run = run_program({"hordewire-load", flag});
    EXPECT_EQ(run.exit_code, 2) << flag;
    EXPECT_THAT(run.err, HasSubstr(words));
  }
}

TEST(Load, TheSearchForCapacityEndsWithinATenthOfIt) {
  for (const size_t capacity : {0, 1, 7, 499, 500, 31'234, 99'999, 500'000}) {
    CapacitySearch search(500, 100'000);
    while (search.next()) search.record(*search.next() <= capacity);
    EXPECT_LE(search.best(), capacity);
    EXPECT_GE(search.best(), 0.9 * std::min<size_t>(capacity, 100'000));
  }
  const Json result =
      run_program({"hordewire-load", "--find-capacity", "clients", "--clients", "1", "--ramp", "0",
                   "--seconds", "0.5", "--threshold", "clients<=2", "--json", "-"})
          .json();
  EXPECT_TRUE(result["capacity"]["count"] == 2 || result["tester_behind"] != "")
      << result["capacity"];
}

TEST(Load, TheAuditCatchesAMovedAMissingAndAGhostAgent) {
  FakeNetwork net(profile("approach.enabled = false") + target_at({}) + horde_in(20, {}, 8));
  const FakeNetwork::Link& link = net.join({});
  net.run(1);
  const Audit audit = Audit::of(*link.peer, "p", 50, net.now()).value();
  v1::FoundAgents truth;
  net.host.rooms[0]->serve({audit.question()},
                           [&](const v1::Reply& reply) { truth = reply.results(0).overlap(); });
  const auto wrong_after = [&](const std::function<void(v1::FoundAgents&)>& change) {
    v1::FoundAgents changed = truth;
    change(changed);
    return audit.judge(changed, true).wrong;
  };
  EXPECT_EQ(audit.judge(truth, true).checked, 20);
  EXPECT_EQ(wrong_after([](auto&) {}), 0);
  EXPECT_EQ(wrong_after([](auto& all) {
              all.mutable_agents(3)->mutable_position()->set_x(all.agents(3).position().x() + 0.03);
            }),
            1);
  EXPECT_EQ(wrong_after([](auto& all) { all.add_agents()->set_id(99); }), 1);
  EXPECT_EQ(wrong_after([](auto& all) { all.mutable_agents()->RemoveLast(); }), 1);
}

TEST(Load, TheAuditHoldsRunningAgentsToTheirBoundAndMeasuresTheirPicture) {
  FakeNetwork net(target_at({}, "p", "path = {points = [[90, 9]], speed = 4}") +
                  horde_in(40, {-4, 0}, 5));
  const FakeNetwork::Link& link = net.join({});
  net.run(3);
  const Audit audit = Audit::of(*link.peer, "p", 50, net.now()).value();
  v1::Reply reply;
  net.host.rooms[0]->serve({audit.question()}, [&](const v1::Reply& given) { reply = given; });
  v1::FoundAgents truth = reply.results(0).overlap();
  EXPECT_GT(audit.judge(truth, false).checked, 20);
  EXPECT_EQ(audit.judge(truth, false).wrong, 0);
  EXPECT_GT(audit.judge(truth, true).wrong, 10);
  truth.mutable_agents(0)->mutable_position()->set_z(0.08);
  EXPECT_EQ(audit.judge(truth, false).wrong, 1);

  Histogram errors_m;
  audit.measure_drawing(reply.results(1).overlap(), errors_m);
  EXPECT_GT(errors_m.count(), 20);
  EXPECT_THAT(errors_m.quantile(0.5), testing::AllOf(testing::Gt(0.01), testing::Lt(0.06)));
}

TEST(Load, TheReportShowsAServersWordsAsText) {
  OrderedJson result = figures_between({}, {});
  result.update({{"passed", false},
                 {"tester_behind", ""},
                 {"plan", {{"server", "<b>"}}},
                 {"thresholds", OrderedJson::array()},
                 {"timeline", OrderedJson::array()},
                 {"error_messages", {{"<script>", 1}}}});
  EXPECT_THAT(report_html(result), testing::AllOf(Not(HasSubstr("<script>")), Not(HasSubstr("<b>")),
                                                  HasSubstr("&#60;script")));
}

TEST(Load, ATimeWithNoSamplesMissesAndAMissThatTheTesterCausedIsItsOwn) {
  Reading read;
  const Threshold quick = *Threshold::parse("command_ms.p99<100");
  EXPECT_EQ(quick.judge(figures_between({}, read))["passed"], false);
  const Threshold exact = *Threshold::parse("drawn_error_mm.p99<100");
  EXPECT_EQ(exact.judge(figures_between({}, read))["passed"], false);
  read.tally.drawn_error_m.add(0);
  EXPECT_EQ(exact.judge(figures_between({}, read))["passed"], true);
  read.tally.command_seconds.add(0.33);
  read.tester_lag_seconds.add(0.06);
  EXPECT_FALSE(quick.is_missed_by_the_tester(figures_between({}, read)));
  read.tester_lag_seconds.add(0.32);
  EXPECT_TRUE(quick.is_missed_by_the_tester(figures_between({}, read)));
}

TEST(Load, AServerThatIsLostLeavesTheFiguresUpToThen) {
  LiveServer server({"serve"});
  Process tester({"hordewire-load", "--server", server.address(), "--ramp", "0", "--seconds", "600",
                  "--json", "-"});
  wait_for("a measured second", [&] { return tester.log().find("measure") != std::string::npos; });
  server.stop(SIGKILL);
  const Json result = tester.finish().json();
  EXPECT_EQ(std::pair(result["passed"], result["errors"] > 0), std::pair(Json(false), true));
  EXPECT_GT(result["tick_ms"]["max"], 0);
}

class RealLink : public testing::Test {
 protected:
  void SetUp() override {
    const char* probe =
        "PATH=$PATH:/usr/sbin:/sbin; ip link add one type veth peer name two && nft add table inet "
        "t";
    if (run_program({"/usr/bin/unshare", "--net", "/bin/sh", "-c", probe}).exit_code != 0) {
      GTEST_SKIP() << "this needs root, and a kernel with veth and nftables";
    }
  }
  Json play(const std::string& rule) const {
    const Finished run =
        run_program({"/usr/bin/unshare", "--net", HORDEWIRE_ROOT "/tests/e2e/lossy_link.sh",
                     HORDEWIRE_BIN, dir_ / "", rule});
    EXPECT_NE(run.out, "") << run.err;
    Json result = run.json();
    EXPECT_EQ(std::tuple(result["clients"], result["mismatches"], result["errors"]),
              std::tuple(4, 0, 0))
        << result["error_messages"];
    EXPECT_GT(result["agents_checked"], 100);
    return result;
  }

  const TempDir dir_;
};

TEST_F(RealLink, ClientsConvergeWhenAFifthOfAllDatagramsIsLost) {
  const Json result = play("meta l4proto udp numgen random mod 100 < 20 drop");
  // Now and then one loses so many of its probes that it stays on TCP throughout.
  int lost = 0;
  for (const Json& client : result["each_client"]) lost += client["frames_lost"].get<int>();
  EXPECT_GT(lost, 12) << result["each_client"];
}

TEST_F(RealLink, WithUdpBlockedTheStreamComesOverTcp) {
  const Json result = play("meta l4proto udp drop");
  for (const Json& client : result["each_client"]) EXPECT_EQ(client["transport"], "tcp");
}

TEST(Joining, AWebSocketGetsALargeRoomWhole) {
  const TempDir dir;
  std::string scene = "paused = true" + horde_in(20'000, {}, 150);
  for (int i = 0; i < 15'000; ++i) {
    const auto [row, column] = std::div(i, 100);
    scene += box_at({500.5 + 3 * column, 0.5 + 3 * row}, {1, 1}, fmt::format("id = '{:0>100}'", i));
  }
  const LiveServer server({"serve", dir.write("s.toml", scene)});
  RawWebSocket socket(server.address());
  socket.greet("", true);
  Replica replica;
  std::string parts;
  while (!replica.newest().complete) {
    const v1::ServerMessage message = socket.receive().value();
    parts += message.part().data();
    if (!message.has_frame() || !replica.apply(message.frame())) continue;
    v1::ClientMessage ack;
    for (const uint64_t number : {message.frame().number(), uint64_t{1}})
      ack.mutable_ack()->add_runs(number);
    socket.send(ack);
  }
  EXPECT_GT(parts.size(), 2 * kMiB);
  ASSERT_EQ(replica.entities(Layer::kAgents).size(), 20'000);
  for (const Body& body : Scenario(scene).bodies()) {
    ASSERT_NEAR(replica.find(Layer::kAgents, body.id)->record.values[Record::kX] / 64.0,
                body.position.x, 1.0 / 128);
  }
}

TEST(Client, CarriesOnByItselfWhenItsServerIsReplaced) {
  const TempDir dir;
  auto first = std::make_unique<LiveServer>(
      std::vector<std::string>{"serve", dir.write("a.toml", horde_in(30, {}, 9))});
  const std::string address = first->address();
  Client client({.server = address});
  std::map<Client::Departure::Cause, int> gone;
  client.on_disappear([&](const Client::Agent&, Client::Departure why) { ++gone[why.cause]; });
  wait_for("the crowd",
           [&] { return client.poll(10ms) && client.interpolate().agents.size() == 30; });
  first.reset();
  wait_for("the loss", [&] { return client.poll(10ms) && client.interruption(); });
  const Process second(
      {"hordewire", "serve", dir.write("a.toml", horde_in(5, {}, 9)), "--listen", address});
  wait_for("the new crowd", [&] { return client.poll(10ms) && client.agents().size() == 5; });
  EXPECT_THAT(gone, testing::ElementsAre(std::pair(Client::Departure::Cause::kLost, 30)));
  EXPECT_EQ(client.stats().reconnects, 1);
}

}  // namespace
}  // namespace hordewire
