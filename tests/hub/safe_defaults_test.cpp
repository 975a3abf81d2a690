// What a careless or unusual client sends does no harm under default settings.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "proto/schema/call.h"
#include "proto/wire/jwt.h"
#include "server/access/token.h"
#include "tests/support/fake_network.h"
#include "tests/support/scenario.h"

namespace hordewire {
namespace {

std::string three_imps() {
  return profile("", "imp") + target_at({}) + horde_in(3, {20, 0}, 3, "profile = 'imp'");
}

TEST(SafeDefaults, AListOfNobodyNeverMeansEverybody) {
  struct Case {
    const char* selector;
    /// Empty if it is taken.
    const char* refused_field;
    size_t left;
  };
  for (const auto& [selector, field, left] :
       {Case{R"({"ids": null, "profiles": ["imp"]})", "agents.ids", 3},
        Case{R"({"target": "", "profiles": ["imp"]})", "agents.target", 3},
        Case{R"({"profiles": null, "target": "p"})", "agents.profiles", 3},
        Case{R"({"ids": [2], "profiles": [], "states": []})", "agents.profiles", 3},
        Case{R"({"ids": [], "profiles": ["imp"]})", "", 3}, Case{R"({"ids": null})", "", 3},
        Case{R"({"ids": [2], "profiles": null, "target": ""})", "", 2},
        Case{R"({"ids": null, "all": true, "profiles": ["imp"]})", "", 0},
        Case{R"({"profiles": ["imp"]})", "", 0}}) {
    FakeNetwork net(three_imps());
    const HttpResponse response =
        net.http("POST /v1/rooms/test/despawn", fmt::format(R"({{"agents": {}}})", selector));
    EXPECT_EQ(response.status == 200
                  ? ""
                  : Json::parse(response.body)["error"]["field"].get<std::string>(),
              field)
        << selector;
    EXPECT_EQ(net.world().crowd().size(), left) << selector;
  }
}

TEST(SafeDefaults, InProtobufAnEditWithNoIdsMustSayAll) {
  FakeNetwork net(three_imps());
  FakeNetwork::Link& link = net.join({.watch = false});
  for (const bool all : {false, true}) {
    v1::Request request;
    v1::Selector& selector = *request.add_commands()->mutable_despawn()->mutable_agents();
    selector.add_profiles("imp");
    selector.set_all(all);
    v1::Reply reply;
    link.peer->send(request, [&](const v1::Reply& answer) { reply = answer; });
    net.run(1);
    EXPECT_EQ(reply.error().field(), all ? "" : "commands[0].despawn.agents");
    EXPECT_EQ(net.world().crowd().size(), all ? 0 : 3);
  }
}

TEST(SafeDefaults, AHitFromBeforeARestartKillsNobodyInARoomThatWasMadeAnew) {
  for (const bool is_stored : {true, false}) {
    FakeNetwork net(three_imps(), 1, {.state_dir = is_stored ? "state" : ""});
    FakeNetwork::Link& link = net.join({.watch = false});
    net.run(0.5);
    ASSERT_FALSE(net.restart(FakeNetwork::Stop::kKill));
    ASSERT_FALSE(net.hub.rooms().open(
        {.room = "test", .snapshot_every = 2, .simulation = Scenario(three_imps()).release()}));
    EXPECT_EQ(net.call(link, "despawn", R"({"agents": {"ids": [1]}})").error().field(),
              is_stored ? "" : "room_id");
    EXPECT_FALSE(net.call(link, "despawn", R"({"agents": {"ids": [2]}})").has_error());
    EXPECT_EQ(net.world().crowd().size(), is_stored ? 1 : 2);
  }
}

TEST(SafeDefaults, ASavedScenesScriptMaySpellOutItsBlankFields) {
  FakeNetwork net("");
  net.ok("PUT /v1/rooms/saved", R"({"spawns": [{"positions": [[1, 1]]}], "script": [{"tick": 2,
    "despawn": {"agents": {"all": false, "profiles": ["default"], "target": ""}}}]})");
  net.run(1);
  EXPECT_EQ(net.ok("POST /v1/rooms/saved/status")["agents"], 0);
  EXPECT_EQ(net.http("PUT /v1/rooms/null", R"({"script": [{"tick": 2,
    "despawn": {"agents": {"ids": null, "profiles": ["default"]}}}]})")
                .status,
            400);
}

TEST(SafeDefaults, ProtobufsOwnJsonIsRead) {
  FakeNetwork net(three_imps());
  net.ok("POST /v1/rooms/test/update_agents", R"({"agents": {"ids": ["2"]}, "userData": "12"})");
  EXPECT_EQ(net.ok("POST /v1/rooms/test/list_agents")["agents"][1]["user_data"], 12);
  EXPECT_EQ(net.http("POST /v1/rooms/test/spawn", R"({"userData": 1, "user_data": 2})").status,
            400);
  EXPECT_EQ(net.http("GET /v1/rooms/test/events?after=1.0").status, 200);
  EXPECT_EQ(net.http("GET /v1/rooms/test/events?after=1.5").status, 400);
}

std::string player_token(const std::string& key, const OrderedJson& more) {
  OrderedJson claims{{"sub", "ann"},
                     {"exp", FakeHost::kUnixTimeAtStart + 100},
                     {"role", "player"},
                     {"room", "test"},
                     {"target", "p"}};
  claims.update(more);
  return sign_jwt(claims, key);
}

TEST(SafeDefaults, APlayerCannotJumpAcrossTheRoomOrMisspellItsWayPastALimit) {
  const std::string key(32, 'k');
  FakeNetwork net(three_imps(), 1, {.keys = {key}});
  net.run(2);
  const auto move_with = [&](const OrderedJson& claims) {
    return net.http("POST /v1/rooms/test/move_target", R"({"id": "p", "position": [0, 9000]})",
                    {{"authorization", "Bearer " + player_token(key, claims)}});
  };
  for (const char* claim : {"maxSpeed", "max_sped", "viewRadius", "Move"})
    EXPECT_THAT(move_with({{claim, 5}}).body, testing::HasSubstr("did you mean")) << claim;
  EXPECT_EQ(move_with({{"iss", "lobby"}, {"mode", "duel"}}).status, 200);
  EXPECT_NEAR(net.world().targets()[net.world().targets().find("p")].position.y, 10, 0.1);
}

TEST(SafeDefaults, APlayersBatchOfMovesAlongAWallSlidesNoFurtherThanOneMoveMay) {
  const std::string key(32, 'k');
  FakeNetwork net(target_at({0, 0.6}) + wall_from({-16000, 0}, {16000, 0}), 1, {.keys = {key}});
  net.run(2);
  Json moves = Json::array();
  for (int i = 0; i < 120; ++i)
    moves.push_back(
        {{"move_target", {{"id", "p"}, {"position", {i % 2 == 0 ? 16000 : -16000, 0}}}}});
  net.ok("POST /v1/rooms/test/batch", Json{{"commands", moves}}.dump(),
         {{"authorization", "Bearer " + player_token(key, OrderedJson::object())}});
  EXPECT_NEAR(net.world().targets()[net.world().targets().find("p")].position.x, 10, 0.1);
}

TEST(SafeDefaults, APlayersBodyStopsAtACrack) {
  for (const double gap : {0.05, 0.1, 0.4}) {
    Scenario s(target_at({-3, 0}) + box_at({2, 2 + gap / 2}, {4, 4}) +
               box_at({2, -2 - gap / 2}, {4, 4}));
    s.call("move_target", R"({"id": "p", "position": [2, 0]})");
    EXPECT_LT(s.target().x, 0) << gap;
    for (int step = 0; step < 100; ++step)
      s.call("move_target",
             fmt::format(R"({{"id": "p", "position": [{}, 0]}})", s.target().x + 0.03));
    EXPECT_LT(s.target().x, 0.15) << gap;
  }
}

TEST(SafeDefaults, AServerWithNoKeyRefusesWhatComesThroughAProxy) {
  FakeNetwork net("");
  for (const char* header : {"x-forwarded-for", "forwarded", "via", "x-real-ip"}) {
    const HttpResponse response = net.http("GET /v1/rooms", "", {{header, "192.0.2.1"}});
    EXPECT_EQ(response.status, 403);
    EXPECT_THAT(response.body, testing::HasSubstr("--key-file"));
    EXPECT_EQ(net.http("GET /healthz", "", {{header, "192.0.2.1"}}).status, 200);
  }
}

TEST(SafeDefaults, RoomsAreMadeAndClosedOnThreadsThatLiveRoomsDoNotNeed) {
  FakeNetwork net("", 1, {.state_dir = "state"});
  net.ok("PUT /v1/rooms/other");
  net.ok("DELETE /v1/rooms/other");
  EXPECT_EQ(net.host.tasks_given[Executor::kBackground], 0);
  net.http("GET /metrics");
  EXPECT_EQ(net.host.tasks_given[Executor::kBackground], 1);
}

}  // namespace
}  // namespace hordewire
