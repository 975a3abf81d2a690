// Replies, queues and readers are charged before their work is done, and one room's trouble stays
// its own.

#include <fmt/ranges.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <numeric>

#include "proto/schema/call.h"
#include "server/access/token.h"
#include "tests/support/fake_network.h"
#include "tests/support/files.h"
#include "tests/support/scenario.h"

namespace hordewire {
namespace {

using testing::HasSubstr;

std::string paused_horde(size_t agents) { return horde_in(agents, {}, 400); }

std::string times(size_t count, const std::string& item) {
  return fmt::format("{}", fmt::join(std::vector(count, item), ","));
}

TEST(Bounds, AFullServerClearsARoomAndListsFew) {
  FakeNetwork net(paused_horde(20'000), 1, {.max_memory_bytes = 100 * kMiB});
  net.host.memory = 101 * kMiB;
  std::vector<int> ids(5000);
  std::iota(ids.begin(), ids.end(), 1);
  for (const Json& agents : {Json{{"ids", ids}}, Json{{"all", true}}}) {
    const Json reply = net.ok("POST /v1/rooms/test/despawn", Json{{"agents", agents}}.dump());
    EXPECT_EQ(reply["removed"].size(), 256);
  }
  EXPECT_EQ(net.world().crowd().size(), 0);
}

TEST(Bounds, ARoomCountsAsWhatItMayGrowToUntilItIsClosed) {
  const std::string wave = R"({"count": 40000, "area": {"circle": {"radius": 200}}})";
  const std::string level = R"("obstacles": [{"wall": {"points": [[0, 0], [2000, 2000]]}}])";
  for (const std::string& content :
       {R"("spawns": [)" + wave + "]", R"("script": [{"tick": 9, "spawn": )" + wave + "}]",
        level + R"(, "targets": [{"id": "a"}, {"id": "b"}, {"id": "c"}, {"id": "d"}],
                     "spawns": [{"positions": [[9, 1]], "target": "a"}])"}) {
    FakeNetwork net("", 1, {.max_memory_bytes = 50 * kMiB});
    const std::string scene = R"({"paused": true, )" + content + "}";
    net.ok("PUT /v1/rooms/first", scene);
    EXPECT_EQ(net.http("PUT /v1/rooms/second", scene).status, 503);
    net.ok("DELETE /v1/rooms/first");
    net.ok("PUT /v1/rooms/second", scene);
  }
}

TEST(Bounds, ARepeatedReplyIsChargedLikeTheFirst) {
  FakeNetwork net(paused_horde(5000), 1, {.max_memory_bytes = 100 * kMiB});
  const auto list = [&] {
    return net.http("POST /v1/rooms/test/list_agents", "", {{"idempotency-key", "x"}}).status;
  };
  EXPECT_EQ(list(), 200);
  net.host.memory = 100 * kMiB;
  EXPECT_EQ(list(), 503);
  net.host.memory = 0;
  EXPECT_EQ(list(), 200);
}

TEST(Bounds, OneRequestsDespawnsListOnlySoMany) {
  FakeNetwork net(paused_horde(120'000));
  net.call("pause");
  FakeNetwork::Link& link = net.join({.watch = false, .events = v1::EventFilter()});
  const v1::Reply reply = net.call(link, "batch", R"({"commands": [
    {"despawn": {"agents": {"area": {"circle": {"radius": 200}}}}},
    {"despawn": {"agents": {"all": true}}}]})");
  const auto& [first, rest] = std::tie(reply.results(0).despawn(), reply.results(1).despawn());
  EXPECT_EQ(first.count(), first.removed_size());
  EXPECT_EQ(first.count() + rest.count(), 120'000);
  EXPECT_EQ(first.removed_size() + rest.removed_size(), 100'000);
  EXPECT_EQ(net.world().crowd().size(), 0);
  net.run(0.1);
  EXPECT_EQ(link.events.back().events().rbegin()->despawned().ids_size(), rest.count());
}

TEST(Bounds, AQueryIsChargedForWhatItFindsUntilItsReplyHasGone) {
  FakeNetwork net(paused_horde(20'000), 1, {.max_memory_bytes = 100 * kMiB});
  net.call("pause");
  net.host.memory = 80 * kMiB;
  const auto batch = [&](size_t count, const char* command) {
    return net.http("POST /v1/rooms/test/batch",
                    fmt::format(R"({{"commands": [{}]}})", times(count, command)));
  };
  for (int again = 0; again < 2; ++again) EXPECT_EQ(batch(1, R"({"list_agents": {}})").status, 200);
  const HttpResponse refused = batch(2, R"({"list_agents": {}})");
  EXPECT_EQ(refused.status, 503);
  EXPECT_THAT(refused.body, HasSubstr("commands[1].list_agents"));
  EXPECT_EQ(batch(16'384, R"({"get_scene": {}})").status, 503);
  net.host.memory = 101 * kMiB;
  EXPECT_EQ(batch(5, R"({"overlap": {"area": {"circle": {"radius": 9}}}})").status, 200);
}

TEST(Bounds, APatrolIsSavedOnceForItsGroupAndTooManyCopiesAreRefused) {
  Scenario s("");
  s.call("spawn", fmt::format(R"({{"count": 5000, "area": {{"circle": {{"radius": 90}}}},
                                  "patrol": {{"points": [{}]}}}})",
                              times(1000, "[9, 9]")));
  s.run(1);
  EXPECT_EQ(s.call("get_scene", R"({"agents": true})").get_scene().scene().spawns_size(), 1);
  std::vector<std::string> each;
  for (int id = 1; id <= 5000; ++id)
    each.push_back(fmt::format(R"({{"id": {0}, "user_data": {0}}})", id));
  s.call("update_agents", fmt::format(R"({{"each": [{}]}})", fmt::join(each, ",")));
  const v1::Reply reply = s.attempt("get_scene", R"({"agents": true})");
  EXPECT_EQ(reply.error().code(), v1::ERROR_CODE_LIMIT_EXCEEDED);
  EXPECT_EQ(reply.results_size(), 0);
}

TEST(Bounds, SpawnsThatWaitCountAgainstMemoryAndSoDoesAScenesFile) {
  const TempDir dir;
  dir.write("big.toml", paused_horde(200'000));
  FakeNetwork net("", 1, {.scene_dir = dir / "", .max_memory_bytes = 16 * kMiB});
  std::vector<int> codes;
  for (int i = 0; i < 3; ++i) {
    net.hub.submit(Grant::open(), "test",
                   *parse_call("spawn", R"({"count": 6000, "area": {"circle": {"radius": 90}}})"),
                   0, [&](const v1::Reply& reply) { codes.push_back(reply.error().code()); });
  }
  net.run(0.1);
  EXPECT_THAT(codes, testing::UnorderedElementsAre(0, 0, v1::ERROR_CODE_UNAVAILABLE));
  EXPECT_EQ(net.http("PUT /v1/rooms/big", R"({"scene": "big"})").status, 503);
  net.ok("PUT /v1/rooms/small");
}

TEST(Bounds, ALargeRequestThatMayNotFitIsRefusedUnderItsOwnNumber) {
  FakeNetwork net("", 1, {.max_memory_bytes = kMiB});
  FakeNetwork::Link& link = net.join({.watch = false});
  const std::string spawn = fmt::format(R"({{"positions": [{}]}})", times(9000, "[1, 1]"));
  EXPECT_THAT(net.call(link, "spawn", spawn).error().message(), HasSubstr("too little memory"));
  EXPECT_EQ(net.http("POST /v1/rooms/test/spawn", spawn).status, 503);
  EXPECT_FALSE(net.call(link, "status").has_error());
}

TEST(Bounds, ALargeReplyIsEncodedOffTheSocketsThreadAndKeepsItsTurn) {
  FakeNetwork net(paused_horde(5000));
  FakeNetwork::Link& link = net.join({.watch = false});
  net.call(link, "pause");
  const size_t jobs = net.host.tasks_given[Executor::kBackground];
  std::vector<int> listed;
  for (const char* body : {"", R"({"limit": 1})"}) {
    link.peer->send(*parse_call("list_agents", body), [&](const v1::Reply& reply) {
      listed.push_back(reply.results(0).list_agents().agents_size());
    });
  }
  net.run(0.2);
  EXPECT_THAT(listed, testing::ElementsAre(5000, 1));
  EXPECT_EQ(net.host.tasks_given[Executor::kBackground], jobs + 1);
}

TEST(Bounds, ReadersShareOneEncodingOfABatch) {
  FakeNetwork net("");
  std::vector<FakeNetwork::Link*> links;
  for (int i = 0; i < 3; ++i)
    links.push_back(&net.join({.watch = false, .events = v1::EventFilter()}));
  net.run(0.2);
  for (FakeNetwork::Link* link : links) link->reading = false;
  net.call("spawn", R"({"count": 50000, "area": {"circle": {"radius": 300}}})");
  net.host.pass({});
  const SharedBlock first = links[0]->session->poll_bytes();
  ASSERT_GT(first->size(), 100'000);
  for (size_t i = 1; i < links.size(); ++i) EXPECT_EQ(links[i]->session->poll_bytes(), first);
}

TEST(Bounds, AJoinAfterAnObstacleHasMovedEncodesLittleAnew) {
  std::string level = "paused = true\n";
  for (int i = 0; i < 25'000; ++i)
    level += box_at({i % 150 * 3.0, i * 0.02}, {1, 1}, fmt::format("id = 'b{}'", i));
  FakeNetwork net(level);
  const auto blocks_of_a_join = [&] {
    FakeNetwork::Link& link = net.join(v1::TRANSPORT_TCP);
    link.reading = false;
    std::set<SharedBlock> blocks;
    for (int i = 0; i < 10; ++i) {
      net.run(0.05);
      while (const SharedBlock block = link.session->poll_bytes()) blocks.insert(block);
    }
    return blocks;
  };
  const std::set<SharedBlock> before = blocks_of_a_join();
  net.call("set_obstacle", R"({"id": "b0", "box": {"center": [-9, -9], "size": [1, 1]}})");
  net.run(0.2);
  size_t all_bytes = 0;
  size_t new_bytes = 0;
  for (const SharedBlock& block : blocks_of_a_join()) {
    all_bytes += block->size();
    if (!before.contains(block)) new_bytes += block->size();
  }
  ASSERT_GT(all_bytes, 500'000);
  EXPECT_LT(new_bytes, all_bytes / 10);
}

TEST(Bounds, OneSubjectsSubscriptionsShareItsRateAndAnothersDoNotSuffer) {
  const std::string key(32, 'k');
  FakeNetwork net("", 1, {.keys = {key}});
  const auto subscribe = [&](const char* subject) {
    const Grant grant{subject, v1::ROLE_SPECTATOR, "test", FakeHost::kUnixTimeAtStart + 99};
    return &net.join(
        {.token = sign_token(grant, key), .watch = false, .events = v1::EventFilter()});
  };
  std::vector<FakeNetwork::Link*> greedy(250);
  std::ranges::generate(greedy, [&] { return subscribe("eve"); });
  const FakeNetwork::Link* modest = subscribe("ann");
  net.run(0.2);
  net.call("pause");
  net.call("spawn", R"({"count": 80000, "area": {"circle": {"radius": 300}}})");
  const auto has_it = [](const FakeNetwork::Link* link) {
    return !link->events.empty() && link->events.back().events().rbegin()->has_spawned();
  };
  net.run(0.1);
  EXPECT_TRUE(has_it(modest));
  EXPECT_NEAR(std::ranges::count_if(greedy, has_it), 100, 10);
  net.run(3);
  EXPECT_TRUE(std::ranges::all_of(greedy, has_it));
}

TEST(Bounds, TheSceneOfALargeRoomMakesThatRoomAgain) {
  v1::Scene scene;
  scene.set_paused(true);
  // Ids and tags make it as long as a level of five times as many would be, and quick to build.
  for (int i = 0; i < 24'000; ++i) {
    v1::Obstacle& obstacle = *scene.add_obstacles();
    obstacle.set_id(fmt::format("{:0120}", i));
    for (int tag = 0; tag < 5; ++tag) obstacle.add_tags(fmt::format("{:0120}", tag));
    obstacle.mutable_circle()->set_radius(1 + i * 1e-5);
    obstacle.set_blocks_movement(false);
    assign(*obstacle.mutable_circle()->mutable_center(), Vec2{i % 150 * 3.0, i * 0.02});
  }
  FakeNetwork net(std::move(*Simulation::create(scene)), 1);
  const std::string saved = net.ok("POST /v1/rooms/test/get_scene")["scene"].dump();
  ASSERT_GT(saved.size(), kMaxRequestBytes);
  net.ok("PUT /v1/rooms/by_http", saved);
  v1::Request request = *parse_call("create_room", saved);
  request.mutable_commands(0)->mutable_create_room()->set_room("by_tcp");
  ASSERT_GT(request.ByteSizeLong(), kMaxRequestBytes);
  net.join({.room = "*"}).peer->send(request, {});
  net.run_until(5, [&] { return net.host.rooms.size() == 3; });
  ASSERT_EQ(net.host.rooms.size(), 3);
  for (const Room* room : net.host.rooms)
    EXPECT_EQ(room->simulation().registry().level_digest,
              net.host.rooms[0]->simulation().registry().level_digest);
}

TEST(Trouble, AStuckRoomShowsAndHoldsUpNeitherOthersNorTheEnd) {
  FakeNetwork net("");
  for (const char* name : {"a", "b", "c", "well"}) net.ok(std::string("PUT /v1/rooms/") + name);
  FakeNetwork::Link& link = net.join({.room = "a", .watch = false, .reconnect_timeout = {}});
  net.run(0.1);
  for (const char* name : {"a", "b", "c"}) net.host.stuck_since[name] = net.now();
  v1::Reply waited;
  link.peer->send(*parse_call("status", ""), [&](const v1::Reply& reply) { waited = reply; });
  net.run(9);
  EXPECT_EQ(net.http("GET /readyz").status, 200);
  net.run(2);
  EXPECT_THAT(net.http("GET /readyz").body, HasSubstr("a room is stuck"));
  EXPECT_THAT(net.http("GET /metrics").body, HasSubstr("trouble=\"stuck\"} 3"));
  EXPECT_EQ(net.http("POST /v1/rooms/a/status").status, 503);
  for (const char* name : {"a", "b"})
    EXPECT_THAT(net.http(std::string("DELETE /v1/rooms/") + name).body, HasSubstr("is stuck"));
  net.run(0.2);
  EXPECT_THAT(waited.error().message(), HasSubstr("is stuck"));
  net.ok("DELETE /v1/rooms/well");
  net.hub.shut_down();
  net.run(0.2);
  EXPECT_TRUE(net.hub.has_shut_down());
}

}  // namespace
}  // namespace hordewire
