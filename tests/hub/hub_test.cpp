// Rooms, retries, events, views and limits, through the routes and sessions, in virtual time.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "clients/cpp/src/pictures.h"
#include "proto/schema/call.h"
#include "server/access/token.h"
#include "tests/support/fake_network.h"
#include "tests/support/files.h"
#include "tests/support/scenario.h"

namespace hordewire {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using Headers = std::map<std::string, std::string>;
using Link = FakeNetwork::Link;

constexpr const char* kSpawnOne = R"({"positions": [[1, 1]]})";

Settings with_key() { return {.keys = {std::string(32, 'k')}}; }

std::string token_for(Grant grant, double seconds = 3600) {
  grant.room = grant.room.empty() ? "test" : grant.room;
  grant.expires_at = FakeHost::kUnixTimeAtStart + seconds;
  return sign_token(grant, with_key().keys[0]);
}
Headers as(const Grant& grant) { return {{"authorization", "Bearer " + token_for(grant)}}; }
Grant player() { return {.subject = "ann", .role = v1::ROLE_PLAYER, .target = "p"}; }
Grant backend() { return {"game", v1::ROLE_BACKEND, "*"}; }

std::string message_of(const HttpResponse& response) {
  return Json::parse(response.body)["error"]["message"];
}

std::set<uint32_t> ids_held(const Link& link, Layer layer = Layer::kAgents) {
  std::set<uint32_t> ids;
  for (const Replica::Entity& entity : link.peer->replica.entities(layer))
    ids.insert(entity.record.id);
  return ids;
}

std::vector<v1::Event> events_of(const Link& link) {
  std::vector<v1::Event> all;
  for (const v1::Events& page : link.events)
    all.insert(all.end(), page.events().begin(), page.events().end());
  return all;
}

TEST(Rooms, AreMadeListedAndClosedAndClosingTellsTheirClients) {
  FakeNetwork net("", 1, {.max_rooms = 3});
  EXPECT_EQ(net.ok("PUT /v1/rooms/a",
                   R"({"paused": true, "spawns": [{"positions": [[0, 0]]}]})")["agents"],
            1);
  EXPECT_EQ(net.http("PUT /v1/rooms/a").status, 409);
  const HttpResponse wrong =
      net.http("PUT /v1/rooms/b", R"({"spawns": [{"profile": "imp", "positions": [[0, 0]]}]})");
  EXPECT_EQ(Json::parse(wrong.body)["error"]["field"], "spawns[0].profile");
  net.ok("PUT /v1/rooms/b");
  EXPECT_EQ(message_of(net.http("PUT /v1/rooms/c")), "too many rooms: the limit is 3");
  const Link& link = net.join({.room = "a"});
  net.run(1);
  const Json rooms = net.ok("GET /v1/rooms")["rooms"];
  ASSERT_EQ(rooms.size(), 3);
  EXPECT_EQ(std::tuple(rooms[0]["tick"], rooms[0]["clients"], rooms[1]["tick"]),
            std::tuple(0, 1, 30));
  net.ok("DELETE /v1/rooms/a");
  net.run(0.1);
  EXPECT_THAT(link.peer->error().value().message(), HasSubstr("closed"));
  EXPECT_EQ(net.http("POST /v1/rooms/a/status").status, 404);
  EXPECT_NE(net.ok("PUT /v1/rooms/a")["epoch"], rooms[0]["epoch"]);
}

TEST(Rooms, OneThatNobodyUsesClosesAfterItsIdleTimeout) {
  FakeNetwork net("");
  for (const std::string name : {"unused", "asked", "joined"})
    net.ok("PUT /v1/rooms/" + name, R"({"idle_timeout": 5})");
  net.join({.room = "joined", .watch = false});
  net.run(4.9);
  net.ok("POST /v1/rooms/asked/status");
  EXPECT_EQ(net.hub.rooms().all().size(), 4);
  net.run(0.2);
  EXPECT_FALSE(net.hub.rooms().all().contains("unused"));
  EXPECT_EQ(net.hub.rooms().all().size(), 3);
  net.run(60);
  EXPECT_THAT(net.hub.rooms().all(), ElementsAre(testing::Key("joined"), testing::Key("test")));
}

TEST(Rooms, AClientCanNameFilesOnlyUnderTheSceneFolder) {
  const TempDir dir;
  std::filesystem::create_directory(dir / "scenes");
  const std::string secret = dir.write("secret.toml", "seed = 7");
  dir.write("scenes/yard.toml",
            "paused = true" + profile("body.radius = 1\nmovement.max_speed = 2") + agent_at({}));
  std::filesystem::create_symlink(secret, dir / "scenes/link.toml");
  FakeNetwork net("", 1, {.scene_dir = dir / "scenes"});
  FakeNetwork without("");
  for (const char* form : {R"({{"scene": "{}"}})", R"({{"profiles_from": "{}"}})",
                           R"({{"level": {{"file": "{}"}}}})"}) {
    for (const std::string& name : {secret, dir / "absent.toml", std::string("../secret.toml"),
                                    std::string(R"(..\\secret.toml)"), std::string("link.toml")}) {
      EXPECT_EQ(net.http("PUT /v1/rooms/a", fmt::format(fmt::runtime(form), name)).status, 403)
          << name;
    }
    EXPECT_THAT(
        message_of(without.http("PUT /v1/rooms/a", fmt::format(fmt::runtime(form), "yard.toml"))),
        HasSubstr("no --scene-dir"));
  }
  EXPECT_EQ(net.http("PUT /v1/rooms/a", R"({"scene": "cellar"})").status, 404);
  const Json made = net.ok(
      "PUT /v1/rooms/a", R"({"scene": "yard", "paused": false, "spawns": [{"positions": [[5, 5]]}],
      "profiles": {"default": {"movement": {"max_speed": 9}}}})");
  EXPECT_EQ(std::tuple(made["agents"], made["paused"]), std::tuple(2, false));
  const Json merged = net.ok("POST /v1/rooms/a/get_scene")["scene"]["profiles"]["default"];
  EXPECT_EQ(std::tuple(merged["body"]["radius"], merged["movement"]["max_speed"]),
            std::tuple(1, 9));
}

TEST(Rooms, ASavedSceneLoadsAgainAsJsonAndAsToml) {
  FakeNetwork net(example_scene("square.toml") + profile("body.radius = 1", R"("a \"b\".c")") +
                  "[[script]]\ntick = 40\nspawn.positions = [[1, 2]]");
  net.run(1);
  net.call("pause");
  Json saved = net.ok("POST /v1/rooms/test/get_scene", R"({"agents": true})")["scene"];
  EXPECT_EQ(net.ok("PUT /v1/rooms/copy", saved.dump())["agents"], net.world().crowd().size());
  EXPECT_EQ(saved["script"][0]["tick"], 10);
  const Json again = net.ok("POST /v1/rooms/copy/get_scene")["scene"];
  for (const char* part : {"profiles", "targets", "obstacles", "seed", "detail", "paused"})
    EXPECT_EQ(again[part], saved[part]) << part;
  const Json text =
      net.ok("POST /v1/rooms/test/get_scene", R"({"format": "toml", "agents": true})");
  EXPECT_EQ(Scenario(text["toml"].get<std::string>()).hash(),
            net.ok("POST /v1/rooms/copy/status")["state_hash"].get<std::string>());
}

TEST(Rooms, ASavedScriptSelectsAndPatchesAsTheFirstDid) {
  FakeNetwork net(R"(
obstacles = [{id = "door", circle.radius = 1, tags = ["oak"]}]
spawns = [{positions = [[5, 5]]}]
script = [{tick = 5, despawn.agents.all = true},
          {tick = 5, set_obstacle = {id = "door", blocks_sight = false}}])");
  net.call("pause");
  net.ok("PUT /v1/rooms/copy",
         net.ok("POST /v1/rooms/test/get_scene", R"({"agents": true})")["scene"].dump());
  net.ok("POST /v1/rooms/copy/step", R"({"ticks": 10})");
  EXPECT_EQ(net.ok("POST /v1/rooms/copy/status")["agents"], 0);
  EXPECT_EQ(net.ok("POST /v1/rooms/copy/get_scene")["scene"]["obstacles"][0]["tags"].size(), 1);
}

TEST(Retries, ARepeatedIdGetsTheFirstReplyOverAnyConnectionAndDoesNothing) {
  FakeNetwork net("", 1, with_key());
  Headers headers = as(backend());
  headers["idempotency-key"] = "wave-1";
  const Json first = net.ok("POST /v1/rooms/test/spawn", kSpawnOne, headers);
  net.run(1);
  EXPECT_EQ(
      net.ok("POST /v1/rooms/test/spawn", R"({ "positions": [{"x": 1.0, "y": 1}] })", headers),
      first);
  Link& link = net.join({.token = token_for(backend())});
  const std::string batch =
      fmt::format(R"({{"request_id": "wave-1", "commands": [{{"spawn": {}}}]}})", kSpawnOne);
  EXPECT_EQ(net.call(link, "batch", batch).tick(), first["tick"]);
  EXPECT_EQ(net.http("POST /v1/rooms/test/spawn", R"({"positions": [[2, 2]]})", headers).status,
            409);
  EXPECT_EQ(net.world().crowd().size(), 1);
  EXPECT_EQ(net.ok("POST /v1/rooms/test/batch", batch,
                   as({"other", v1::ROLE_BACKEND}))["results"][0]["ids"][0],
            2);

  for (const char* line : {"PUT /v1/rooms/a", "DELETE /v1/rooms/a"}) {
    headers["idempotency-key"] = line;
    EXPECT_EQ(net.ok(line, "", headers), net.ok(line, "", headers));
  }
}

TEST(Retries, ARepeatOfARunningStepWaitsForIt) {
  FakeNetwork net("");
  net.call("pause");
  Link& link = net.join({.watch = false});
  const std::string step = R"({"request_id": "s", "commands": [{"step": {"ticks": 50}}]})";
  link.peer->send(*parse_call("batch", step), {});
  EXPECT_EQ(net.call(link, "batch", step).tick(), 50);
  net.run(1);
  EXPECT_EQ(net.world().tick(), 50);
}

TEST(Retries, TheStatedNumberIsRememberedWhateverOthersSend) {
  IdempotencyCache memory;
  Submission submission{*parse_call("pause", "")};
  const auto is_new = [&](size_t id, bool from_backend, size_t reply_bytes = 0) {
    submission.request.set_request_id(std::to_string(id));
    submission.subject = from_backend ? "game" : "ann";
    submission.from_backend = from_backend;
    const ReplyHandler answer = memory.admit(submission, [](const v1::Reply&) {});
    if (answer) answer(error_reply(invalid("", std::string(reply_bytes, 'x'))));
    return answer != nullptr;
  };
  for (const bool from_backend : {true, false}) {
    const size_t count = from_backend ? 65'536 : 4096;
    for (size_t id = 0; id < count; ++id) ASSERT_TRUE(is_new(id, from_backend));
    EXPECT_FALSE(is_new(0, from_backend));
    EXPECT_TRUE(is_new(count, from_backend));
    EXPECT_TRUE(is_new(0, from_backend));
  }
  EXPECT_FALSE(is_new(2, true));
  is_new(100'000, true, 63 * kMiB);
  EXPECT_FALSE(is_new(9, true));
  is_new(100'001, true, kMiB);
  EXPECT_TRUE(is_new(9, true));
}

TEST(Profiles, AVersionRisesWithEachChangeAndGuardsAgainstALostUpdate) {
  FakeNetwork net("");
  const auto patch = [](int speed, int version) {
    return fmt::format(
        R"({{"name": "imp", "create": true, "if_version": {}, "profile": {{"movement": {{"max_speed": {}}}}}}})",
        version, speed);
  };
  const std::string line = "POST /v1/rooms/test/set_profile";
  EXPECT_EQ(net.ok(line, patch(5, 0))["version"], 1);
  EXPECT_EQ(net.ok(line, patch(5, 1))["version"], 1);
  EXPECT_EQ(net.ok(line, patch(6, 1))["version"], 2);
  EXPECT_EQ(message_of(net.http(line, patch(7, 1))), "the profile is at version 2");
  const auto both = [&](int second) {
    return fmt::format(R"({{"commands": [{{"set_profile": {}}}, {{"set_profile": {}}}]}})",
                       patch(7, 2), patch(8, second));
  };
  EXPECT_EQ(net.http("POST /v1/rooms/test/batch", both(2)).status, 409);
  EXPECT_EQ(net.ok("POST /v1/rooms/test/batch", both(3))["results"][1]["version"], 4);
  EXPECT_EQ(net.ok("POST /v1/rooms/test/get_scene")["profile_versions"]["imp"], 4);
}

TEST(Events, APollAndAConnectionGetTheSameOnesOnceEachAndCanResume) {
  FakeNetwork net(example_scene("behaviors/strike.toml"));
  v1::EventFilter filter;
  filter.add_kinds("strike_landed");
  const Link& first = net.join({.watch = false, .events = filter});
  std::vector<uint64_t> polled;
  for (Json page{{"next_after", 0}, {"epoch", 0}}; polled.size() < 20;) {
    page = net.ok(
        fmt::format("GET /v1/rooms/test/events?kinds=strike_landed&wait=30&after={}&epoch={}",
                    page["next_after"].dump(), page["epoch"].dump()));
    ASSERT_FALSE(page["gap"] || page["events"].empty());
    for (const Json& event : page["events"]) polled.push_back(event["seq"]);
  }
  filter.set_after(polled[4]);
  const Link& resumed = net.join({.watch = false, .events = filter});
  net.run(0.1);
  for (size_t i = 0; i < polled.size(); ++i) {
    EXPECT_EQ(events_of(first).at(i).seq(), polled[i]);
    EXPECT_TRUE(i < 5 || events_of(resumed).at(i - 5).seq() == polled[i]);
  }
  const Instant start = net.now();
  EXPECT_EQ(net.ok("GET /v1/rooms/test/events?kinds=despawned&wait=3")["events"], Json::array());
  EXPECT_NEAR(to_seconds(net.now() - start), 3, 0.02);
  EXPECT_EQ(
      net.ok(
          "GET /v1/rooms/test/events?kinds=client_joined")["events"][1]["client_joined"]["subject"],
      "local");
  for (const char* query : {"kinds=landed", "wait=300.1", "after=-1", "since=3"}) {
    EXPECT_EQ(net.http(std::string("GET /v1/rooms/test/events?") + query).status, 400) << query;
  }
  net.ok("GET /v1/rooms/test/events?wait=300");
}

TEST(Events, AReaderThatFellOutOfTheBufferOrHoldsAnOldEpochGetsAGap) {
  FakeNetwork net("");
  const auto churn = [&](size_t events) {
    for (size_t i = 0; i < events; ++i) net.host.rooms[0]->note_client("a", i % 2 == 0, false);
    net.run(0.01);
  };
  churn(EventLog::kMaxEvents);
  const Json whole = net.ok("GET /v1/rooms/test/events?after=0");
  EXPECT_EQ(std::tuple(whole["gap"], whole["events"][0]["seq"]), std::tuple(false, 1));
  churn(1);
  const Json late = net.ok("GET /v1/rooms/test/events?after=0");
  EXPECT_EQ(std::tuple(late["gap"], late["events"][0]["seq"]), std::tuple(true, 2));
  EXPECT_EQ(net.ok("GET /v1/rooms/test/events?after=1")["gap"], false);
  EXPECT_EQ(net.ok("GET /v1/rooms/test/events?after=9&epoch=2")["gap"], true);
  EXPECT_EQ(net.ok("GET /v1/rooms/test/events?after=999999")["gap"], true);

  Link& slow = net.join({.watch = false, .events = v1::EventFilter()});
  net.run(0.1);
  slow.reading = false;
  churn(2 * EventLog::kMaxEvents);
  slow.reading = true;
  net.run(0.5);
  EXPECT_EQ(std::ranges::count_if(slow.events, &v1::Events::gap), 1);
  EXPECT_EQ(events_of(slow).back().seq(), net.call("status").results(0).status().event_seq());
}

TEST(Views, AFixedOneAndAFollowingOneHoldWhatIsNearAndAreExactInAStorm) {
  FakeNetwork net(
      profile("approach.enabled = false") + horde_in(3000, {}, 200) +
      target_at({-150, 0}, "p", "path = {points = [[150, 0], [-150, 0], [90, 20]], speed = 40}"));
  Client::Options fixed;
  assign(*fixed.view.mutable_center(), Vec2{90, 20});
  fixed.view.set_radius(30);
  Client::Options following = fixed;
  following.view.set_follow("p");
  const Weather storm{.loss = 0.25, .duplication = 0.1, .jitter = std::chrono::milliseconds(150)};
  const std::array links{&net.join(fixed, storm), &net.join(following, storm)};
  net.run(25);
  const Crowd& crowd = net.world().crowd();
  for (const Link* link : links) {
    const std::set<uint32_t> held = ids_held(*link);
    for (size_t i = 0; i < crowd.size(); ++i) {
      const double range = length(get(crowd.position, i) - Vec2{90, 20});
      ASSERT_TRUE(held.contains(crowd.id[i]) ? range < 30 + 48 : range > 30) << range;
    }
    for (const auto& [id, reason] : link->deaths) ASSERT_EQ(reason, -1);
  }
  links[0]->peer->set_view({});
  net.run(3);
  EXPECT_TRUE(net.is_exact(*links[0]));

  fixed.view.set_radius(1e6);
  links[0]->peer->set_view(fixed.view);
  net.run(1);
  EXPECT_EQ(links[0]->peer->error().value().field(), "view.radius");
}

TEST(Players, SeeAndHearOnlyWhatIsNearTheirOwnTargetUntilItIsInactive) {
  FakeNetwork net(profile("approach.enabled = false") + target_at({}) + target_at({500, 0}, "q") +
                      agent_at({5, 0}) + agent_at({505, 0}),
                  1, with_key());
  Client::Options options{.token = token_for(player()), .events = v1::EventFilter()};
  options.view.set_follow("q");
  options.view.set_radius(9000);
  const Link& link = net.join(options);
  net.run(1);
  EXPECT_THAT(ids_held(link), ElementsAre(1));
  EXPECT_THAT(ids_held(link, Layer::kTargets), ElementsAre(1));
  net.call("spawn", R"({"positions": [[510, 0], [10, 0], [150, 0]]})");
  net.call("despawn", R"({"agents": {"ids": [3, 5]}})");
  net.run(1);
  ASSERT_EQ(events_of(link).size(), 1);
  EXPECT_THAT(events_of(link)[0].spawned().ids(), ElementsAre(4));
  EXPECT_EQ(net.ok("GET /v1/rooms/test/events?after=2", "", as(player()))["events"].size(), 1);
  for (const bool active : {false, true}) {
    net.call("set_target", fmt::format(R"({{"id": "p", "active": {}}})", active));
    net.run(1);
    EXPECT_EQ(ids_held(link), (active ? std::set<uint32_t>{1, 4} : std::set<uint32_t>{2}));
  }
}

TEST(Players, MoveOnlyTheirOwnTargetAndNoFasterThanTheirTokenSays) {
  FakeNetwork net(target_at({}) + target_at({}, "q"), 1, with_key());
  Grant grant = player();
  grant.max_speed = 6;
  Link& link = net.join({.token = token_for(grant)});
  net.run(1);
  ASSERT_EQ(link.peer->stats().transport, v1::TRANSPORT_UDP);
  const auto run_at = [&](double speed) {
    const double start = net.world().targets()[1].position.x;
    for (int i = 1; i <= 200; ++i, net.run(0.02)) {
      for (const char* id : {"q", "p"}) {
        const std::string move =
            fmt::format(R"({{"id": "{}", "position": [{}, 0], "max_speed": 900}})", id,
                        start + speed * 0.02 * i);
        link.peer->report_move(parse_call("move_target", move)->commands(0).move_target());
      }
    }
    net.run(1);
    return net.world().targets()[1].position.x - start;
  };
  EXPECT_DOUBLE_EQ(run_at(5.9), 4 * 5.9);
  EXPECT_NEAR(run_at(500), 4.5 * 6, 0.4);
  EXPECT_EQ(net.world().targets()[2].position.x, 0);
  grant.may_move = false;
  EXPECT_EQ(
      net.http("POST /v1/rooms/test/move_target", R"({"id": "p", "position": [0, 0]})", as(grant))
          .status,
      403);
}

TEST(Players, MovesOnTheirWayDoNotUndoTheBackendsTeleport) {
  for (const v1::Transport transport : {v1::TRANSPORT_UDP, v1::TRANSPORT_TCP}) {
    FakeNetwork net(target_at({}), 1, with_key());
    Link& link = net.join({.token = token_for(player()), .transport = transport});
    net.run(1);
    PictureBuffer seen;
    Client::Target own;
    for (int frame = 0; frame < 100; ++frame, net.run(0.016)) {
      if (frame == 50)
        net.call("set_target", R"({"id": "p", "position": [90, 0], "teleport": true})");
      ASSERT_EQ(net.world().targets()[1].position.x >= 90, frame >= 50) << frame;
      seen.fill(*link.peer, {});
      if (seen.targets.at(0).jumps != own.jumps) own = seen.targets[0];
      const std::string move = fmt::format(R"({{"id": "p", "position": [{}, 0]}})", own.x += 0.1F);
      link.peer->report_move(parse_call("move_target", move)->commands(0).move_target());
    }
    EXPECT_GT(net.world().targets()[1].position.x, 93);
  }
}

TEST(Tokens, AConnectionEndsWhenItsTokenDoesUnlessItHasSentANewerOneOrIsKicked) {
  FakeNetwork net(target_at({}), 1, with_key());
  const Client::Options options{.token = token_for(player(), 10)};
  const std::array links{&net.join(options), &net.join(options), &net.join(options),
                         &net.join({.token = token_for(backend())})};
  net.run(9.5);
  links[1]->peer->set_token(token_for(player()));
  links[2]->peer->set_token(token_for({"ann", v1::ROLE_BACKEND}));
  net.run(0.4);
  EXPECT_FALSE(links[0]->peer->error());
  net.run(0.2);
  EXPECT_EQ(links[0]->peer->error().value().message(), "has expired");
  EXPECT_EQ(links[2]->peer->error().value().code(), v1::ERROR_CODE_PERMISSION_DENIED);
  EXPECT_FALSE(links[1]->peer->error());
  EXPECT_GE(net.call(*links[3], "kick", R"({"subject": "ann"})").results(0).kick().closed(), 1);
  net.run(0.1);
  EXPECT_THAT(links[1]->peer->error().value().message(), HasSubstr("kicked"));
  EXPECT_FALSE(links[3]->peer->error());
  EXPECT_EQ(net.http("GET /v1/rooms/test/events?wait=60&kinds=spawned", "",
                     {{"authorization", "bearer " + token_for(player(), 15)}})
                .status,
            401);
}

TEST(Limits, EachRoleHasItsOwnSizeOfRequest) {
  FakeNetwork net(target_at({}), 1, with_key());
  for (const auto& [grant, limit] :
       {std::pair(player(), 8 * kKiB), {{"dee", v1::ROLE_DESIGNER}, kMiB}}) {
    std::string body = grant.is_player()
                           ? R"({"commands": [{"move_target": {"id": "p", "position": [0, 0]}}]})"
                           : R"({"commands": [{"status": {}}]})";
    body.resize(limit, ' ');
    EXPECT_EQ(net.http("POST /v1/rooms/test/batch", body, as(grant)).status, 200);
    EXPECT_EQ(net.http("POST /v1/rooms/test/batch", body + " ", as(grant)).status, 413);
    Link& link = net.join({.token = token_for(grant)});
    net.run(0.1);
    for (const size_t size : {limit, limit + 1}) {
      std::string framed;
      append_message(framed, std::string(size, 0));
      link.session->handle_bytes(framed);
      net.run(0.1);
      EXPECT_EQ(link.peer->error().has_value(), size > limit);
    }
  }
}

TEST(Limits, AGuestHasARateAndABackendHasNone) {
  FakeNetwork net(target_at({}), 1, with_key());
  const auto status_for = [&](const Grant& grant) {
    return net.http("GET /v1/rooms/test/events", "", as(grant)).status;
  };
  for (const int allowed : {500, 250}) {
    for (int i = 0; i < allowed; ++i) ASSERT_EQ(status_for(player()), 200) << i;
    EXPECT_EQ(status_for(player()), 429);
    net.run(1);
  }
  for (int i = 0; i < 2000; ++i) ASSERT_EQ(status_for(backend()), 200);

  Link& link = net.join({.token = token_for({"eve", v1::ROLE_SPECTATOR}), .watch = false});
  net.run(3);
  for (int i = 1; i <= 2001; ++i) {
    link.session->handle_bytes(std::string("\x02\x1a\x00", 3));  // An empty ack.
    ASSERT_EQ(link.session->close_reason().has_value(), i > 2000) << i;
  }
}

TEST(Limits, AGuestPaysForTheEventsThatItGoesThrough) {
  FakeNetwork net(horde_in(100'000, {}, 300), 1, with_key());
  net.call("pause");
  net.run(0.01);
  int served = 0;
  while (served < 99 && net.http("GET /v1/rooms/test/events", "", as(player())).status == 200)
    ++served;
  // Two seconds' worth, at eight ids for an event.
  EXPECT_NEAR(served, 2.0 * kGuestEventsPerSecond / 12'500, 2);
}

TEST(Limits, AGuestHasSoManyConnections) {
  FakeNetwork net(target_at({}), 1, with_key());
  for (const auto& [grant, limit] : {std::pair(player(), 8), {{"eve", v1::ROLE_SPECTATOR}, 256}}) {
    std::vector<Link*> links;
    for (int i = 0; i <= limit; ++i)
      links.push_back(&net.join({.token = token_for(grant), .watch = false}));
    net.run(0.1);
    EXPECT_FALSE(links[limit - 1]->peer->error());
    EXPECT_THAT(links[limit]->peer->error().value().message(),
                HasSubstr(fmt::format("the limit is {}", limit)));
  }
}

TEST(Limits, OnlySoMuchMayWaitForARoom) {
  FakeNetwork net("");
  net.call("pause");
  const std::shared_ptr<Channel> channel = net.hub.rooms().all().at("test");
  const Submission step{*parse_call("step", R"({"ticks": 100000})")};
  const auto accepts = [&](size_t bytes) {
    return !channel->submit(step, bytes, [](const v1::Reply&) {});
  };
  for (size_t i = 0; i < kMaxWaitingRequests; ++i) ASSERT_TRUE(accepts(0));
  EXPECT_FALSE(accepts(0));
  net.call("pause");
  net.run(0.01);
  EXPECT_TRUE(accepts(kMaxWaitingBytes - 1) && accepts(1));
  EXPECT_FALSE(accepts(0));
}

TEST(Limits, AFullServerAddsNothingAndGoesOnServing) {
  FakeNetwork net(box_at({}, {1, 1}, "id = 'door'"), 1, {.max_memory_bytes = 100 * kMiB});
  net.host.memory = 100 * kMiB - 800'000;
  const auto spawn = [&](int count) {
    return net.http(
        "POST /v1/rooms/test/spawn",
        fmt::format(R"({{"count": {}, "area": {{"circle": {{"radius": 50}}}}}})", count));
  };
  EXPECT_THAT(message_of(spawn(1001)), HasSubstr("the limit is 100 MiB"));
  EXPECT_EQ(spawn(1000).status, 200);
  net.host.memory = 50 * kMiB;
  EXPECT_EQ(
      net.http(
             "PUT /v1/rooms/a",
             R"({"script": [{"tick": 9, "spawn": {"count": 99000, "area": {"circle": {"radius": 50}}}}]})")
          .status,
      503);
  net.host.memory = 101 * kMiB;
  EXPECT_EQ(net.http("PUT /v1/rooms/a").status, 503);
  net.ok("POST /v1/rooms/test/set_obstacle", R"({"id": "door", "blocks_movement": false})");
  net.ok("POST /v1/rooms/test/despawn", R"({"agents": {"all": true}})");
}

TEST(Limits, ASilentClientIsClosedAndAQuietOneThatAnswersPingsIsNot) {
  FakeNetwork net("");
  const Link& quiet = net.join({.watch = false});
  Link& silent = net.join({.watch = false});
  net.run(0.1);
  silent.running = false;
  net.run(29.8);
  EXPECT_FALSE(silent.session->close_reason());
  net.run(0.2);
  EXPECT_TRUE(silent.session->close_reason());
  net.run(100);
  EXPECT_FALSE(quiet.peer->error());
}

TEST(OpenApi, DescribesEveryCommandAndEveryReferenceResolves) {
  const Json api = FakeNetwork("").ok("GET /v1/openapi.json");
  std::set<std::string> operations;
  for (const auto& [pointer, value] : api.flatten().get<std::map<std::string, Json>>()) {
    if (pointer.ends_with("/operationId")) operations.insert(value.get<std::string>());
    if (!pointer.ends_with("/$ref")) continue;
    EXPECT_TRUE(api.at(Json::json_pointer(value.get<std::string>().substr(1))).is_object())
        << value;
  }
  for (const Field* command : command_fields())
    EXPECT_TRUE(operations.contains(command->name())) << command->name();
  EXPECT_EQ(api["components"]["schemas"]["Body"]["properties"]["radius"]["maximum"], 10);
}

}  // namespace
}  // namespace hordewire
