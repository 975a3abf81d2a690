// A room that throws, a server that drains, and a client whose callbacks poll.

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <sys/resource.h>

#include <csignal>
#include <future>

#include "proto/schema/call.h"
#include "server/net/fair_pool.h"
#include "server/room/room_thread.h"
#include "tests/e2e/programs.h"
#include "tests/e2e/sockets.h"
#include "tests/support/scenario.h"

namespace hordewire {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;

TEST(Failures, WhatAHelperThrowsReachesTheCaller) {
  Workers workers(3);
  for (size_t thrower = 0; thrower < 40; ++thrower) {
    const auto work = [&](Range range) {
      if (range.number == thrower) throw std::bad_alloc();
    };
    EXPECT_THROW(workers.for_ranges(40, work, 1), std::bad_alloc);
  }
  EXPECT_NO_THROW(workers.for_ranges(40, [](Range) {}, 1));
}

TEST(Failures, ARoomsThreadSaysWhenItIsBusyAndWhatItThrew) {
  std::promise<void> reached;
  std::promise<void> go_on;
  std::promise<Fault> failure;
  const auto block_and_throw = [&](const auto&) {
    reached.set_value();
    go_on.get_future().wait();
    throw std::logic_error("a bug");
  };
  RoomThread room(
      {std::make_unique<RoomState>(RoomInfo{"r", 1, 30, 2}, Scenario("").release(), true)},
      Clock::now(),
      {.scene_update = [](const SceneNews&) {},
       .events =
           [&](const auto& batch) {
             if (batch->entries()[0].kind == v1::Event::kClientJoined) block_and_throw(batch);
           },
       .failure = [&](Fault fault) { failure.set_value(std::move(fault)); }});
  room.note_client("ann", true, false);
  reached.get_future().wait();
  EXPECT_LE(room.busy_since(), Clock::now());
  go_on.set_value();
  EXPECT_EQ(failure.get_future().get().message, "the room has failed: a bug");
}

TEST(Failures, ARoomThatRunsOutOfMemoryFailsAloneAndComesBackAsStored) {
  if (!std::string_view(HORDEWIRE_BIN).ends_with("/build/bin"))
    GTEST_SKIP() << "a sanitizer ends the process when memory runs out";
  const TempDir dir;
  const std::vector<std::string> serve{"serve", "--state-dir", dir / "state", "--exit-when-empty"};
  LiveServer server(serve);
  RawSocket http(server.address());
  for (const std::string name : {"doomed", "well"})
    ASSERT_EQ(
        http.request("PUT /v1/rooms/" + name, R"({"spawns": [{"positions": [[1, 1]]}]})").status,
        200);
  Client member({.server = server.address(), .room = "doomed", .reconnect_timeout = 0ms});
  member.call(*parse_call("status", ""));
  const rlim_t data_bytes = 1024 * [&] {
    const std::string status = read_file(fmt::format("/proc/{}/status", server.process().pid()));
    return std::stoul(status.substr(status.find("VmData:") + 7));
  }();
  const rlimit little{data_bytes + 40 * kMiB, RLIM_INFINITY};
  ASSERT_EQ(prlimit(server.process().pid(), RLIMIT_DATA, &little, nullptr), 0);
  const RawResponse failed = http.request(
      "POST /v1/rooms/doomed/spawn", R"({"count": 1900000, "area": {"circle": {"radius": 3000}}})");
  EXPECT_THAT(failed.error(), HasSubstr("the room has failed: the server ran out of memory"));
  wait_for("the member's goodbye", [&] { return !member.poll(10ms); });
  EXPECT_THAT(member.error()->message(), HasSubstr("ran out of memory"));
  EXPECT_THAT(http.request("POST /v1/rooms/doomed/status").error(), HasSubstr("has failed"));
  EXPECT_EQ(http.request("POST /v1/rooms/well/status").status, 200);
  EXPECT_EQ(http.request("DELETE /v1/rooms/well").status, 200);
  EXPECT_EQ(server.stop(0).exit_code, 1);
  EXPECT_EQ(LiveServer(serve).call("status").json()["agents"], 1);
}

TEST(Fairness, ARoomsChoresWaitForItsOwnAndNoOthers) {
  std::promise<void> release;
  const std::shared_future<void> released = release.get_future();
  std::vector<int> order;
  FairPool pool(4);
  for (int i = 0; i < 9; ++i) {
    pool.run("heavy", [&, i] {
      released.wait();
      order.push_back(i);
    });
  }
  pool.run("light", [&] { release.set_value(); });
  pool.join();
  EXPECT_THAT(order, testing::ElementsAre(0, 1, 2, 3, 4, 5, 6, 7, 8));
}

TEST(Fairness, AServerThatHasBeenEmptiedTakesWhatAFreshOneDoes) {
  if (!std::string_view(HORDEWIRE_BIN).ends_with("/build/bin"))
    GTEST_SKIP() << "a sanitizer keeps what is freed";
  const LiveServer server({"serve", "--max-memory-mib", "204"});
  RawSocket http(server.address());
  for (int round = 0; round < 4; ++round) {
    wait_for("room for a room", [&] {
      return http.request("PUT /v1/rooms/a", R"({"paused": true,
        "spawns": [{"count": 100000, "area": {"circle": {"radius": 300}}}]})")
                 .status == 200;
    });
    http.request("POST /v1/rooms/a/list_agents");
    ASSERT_EQ(http.request("POST /v1/rooms/a/despawn", R"({"agents": {"all": true}})").status, 200);
    ASSERT_EQ(http.request("DELETE /v1/rooms/a").status, 200);
  }
}

TEST(Draining, MatchesGoOnUntilTheyEndOrTimeIsUpOrASecondSignalComes) {
  for (const std::string end : {"closed", "late", "signalled"}) {
    LiveServer server({"serve", "--drain-seconds", end == "late" ? "0.5" : "600"});
    RawSocket http(server.address());
    ASSERT_EQ(http.request("PUT /v1/rooms/match").status, 200);
    kill(server.process().pid(), SIGTERM);
    if (end != "late") {
      wait_for("the drain", [&] { return http.request("GET /readyz").status == 503; });
      EXPECT_EQ(http.request("PUT /v1/rooms/another").status, 503);
      std::this_thread::sleep_for(1200ms);
      EXPECT_EQ(server.call("spawn", R"({"positions": [[1, 1]]})").exit_code, 0);
    }
    if (end == "closed") {
      EXPECT_EQ(http.request("DELETE /v1/rooms/match").status, 200);
    }
    EXPECT_EQ(server.stop(end == "signalled" ? SIGTERM : 0).exit_code, 0) << end;
  }
}

TEST(Callbacks, MayPollWhileTheConnectionEndsAndAreRefusedACall) {
  LiveServer server({"demo"});
  Client client({.server = server.address(), .reconnect_timeout = 0ms});
  bool stopped = false;
  client.on_snapshot([&](const Client::Snapshot&) {
    if (std::exchange(stopped, true)) return;
    server.stop(SIGTERM);
    for (int i = 0; i < 20; ++i) client.poll(1ms);
    EXPECT_THAT(client.call(*parse_call("status", "")).error().message(), HasSubstr("use send"));
  });
  wait_for("the end", [&] { return !client.poll(10ms); });
  EXPECT_TRUE(stopped);
}

}  // namespace
}  // namespace hordewire
