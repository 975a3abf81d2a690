#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <csignal>
#include <regex>

#include "proto/schema/call.h"
#include "tests/e2e/programs.h"
#include "tests/support/scenario.h"
#include "tests/support/workloads.h"

namespace hordewire {
namespace {

using testing::HasSubstr;

TEST(LiveBattle, RewoundShotsSurviveAKillAndAReplay) {
  const TempDir dir;
  const std::string scene =
      dir.write("war.toml", "paused = true" + two_sides() + army("blue", 300, -15, 40) +
                                army("red", 300, 15, 40) + agent_at({-10, 30}, "profile = 'blue'"));
  const std::vector<std::string> serve{"serve", scene, "--state-dir", dir / "state",
                                       "--keep-history"};
  std::string hash;
  {
    LiveServer server(serve);
    server.call("step", R"({"ticks": 10})");
    const Json then =
        server.call("list_agents", R"({"agents": {"ids": [601]}})").json()["agents"][0]["position"];
    server.call("step", R"({"ticks": 20})");
    Json shot{{"amount", 40},
              {"ray", {{"origin", {then["x"], 40}}, {"direction", {0, -1}}, {"max_distance", 15}}}};
    EXPECT_EQ(server.call("damage", shot.dump()).json()["hit"], Json::array());
    shot["at_tick"] = 10;
    EXPECT_EQ(server.call("damage", shot.dump()).json()["hit"], Json::array({601}));
    for (int tick = 60; tick <= 300; tick += 30) {
      server.call("step", R"({"ticks": 30})");
      const std::string volley = fmt::format(
          R"({{"amount": 70, "at_tick": {}.5, "ray": {{"origin": [-60, 1], "direction": [1, 0], "max_hits": 4, "max_distance": 120}}}})",
          tick - 20);
      EXPECT_GT(server.call("damage", volley).json()["hit_count"], 0);
    }
    const Json status = server.call("status").json();
    EXPECT_LT(status["agents"], 590);
    hash = status["state_hash"];
    server.stop(SIGKILL);
  }
  const Finished replay = run_program({"hordewire", "replay", dir / "state/war", "--verify"});
  EXPECT_EQ(replay.exit_code, 0) << replay.err;
  EXPECT_THAT(replay.out, HasSubstr(hash));
  EXPECT_EQ(LiveServer(serve).call("status").json()["state_hash"], hash);
}

TEST(LiveRules, EachSceneSurvivesAKillAndAReplay) {
  for (const auto& [name, ticks] : kRuleScenes) {
    const TempDir dir;
    // The script is sent as commands, so that the journal has to hold them.
    const std::string toml = example_scene(fmt::format("rules/{}.toml", name));
    const v1::Scene whole = Scenario(toml).call("get_scene").get_scene().scene();
    const std::string start =
        std::regex_replace(toml, std::regex(R"(\[\[script\]\]\n.*\n.*\n)"), "");
    const std::vector<std::string> serve{"serve", dir.write("room.toml", "paused = true\n" + start),
                                         "--state-dir", dir / "state", "--keep-history"};
    LiveServer server(serve);
    Client client({.server = server.address()});
    const auto step_to = [&](uint64_t tick) {
      const uint64_t now = server.call("status").json()["tick"];
      if (now < tick) server.call("step", fmt::format(R"({{"ticks": {}}})", tick - now));
    };
    for (const v1::Command& command : whole.script()) {
      step_to(command.tick());
      v1::Request request;
      (*request.add_commands() = command).clear_tick();
      ASSERT_FALSE(client.call(request).has_error());
    }
    step_to(ticks);
    const std::string hash = server.call("status").json()["state_hash"];
    server.stop(SIGKILL);
    Scenario scripted(toml);
    scripted.run_ticks(ticks);
    EXPECT_EQ(hash, scripted.hash()) << name;
    EXPECT_THAT(run_program({"hordewire", "replay", dir / "state/room", "--verify"}).out,
                HasSubstr(hash))
        << name;
    EXPECT_EQ(LiveServer(serve).call("status").json()["state_hash"], hash) << name;
  }
}

TEST(LiveRules, ASpawnersPopulationCountsAgainstTheMemoryLimitBeforeItIsSpawned) {
  const TempDir dir;
  const LiveServer server({"serve", dir.write("s.toml", ""), "--max-memory-mib", "2000"});
  const auto make = [&](const char* id) {
    return server.call(
        "set_spawner",
        fmt::format(
            R"({{"id": "{}", "per_second": 0, "population": 1000000, "spawn": {{"positions": [[0, 0]]}}}})",
            id));
  };
  EXPECT_EQ(make("a").exit_code, 0);
  EXPECT_THAT(make("b").out + make("c").out + make("d").out, HasSubstr("unavailable"));
}

TEST(LiveRules, APlayerHearsOnlyOfProjectilesAndZonesThatComeIntoItsView) {
  const TempDir dir;
  const std::string key = dir.write("key", std::string(40, 'k'));
  const std::string zone = "zone.events = true\nid = ";
  const std::string scene = "paused = true" + target_at({}) + wall_from({300, -9}, {300, 9}) +
                            agent_at({5, 9}) + agent_at({900, 0}) +
                            box_at({5, 9}, {4, 4}, zone + "'near'") +
                            box_at({900, 0}, {4, 4}, zone + "'far'");
  const LiveServer server({"serve", dir.write("s.toml", scene), "--key-file", key});
  const auto token = [&](std::vector<std::string> more) {
    more.insert(more.begin(), {"hordewire", "token", "--key-file", key, "--room", "s", "--role"});
    const std::string line = run_program(std::move(more)).out;
    return line.substr(0, line.find('\n'));
  };
  Client backend({.server = server.address(), .token = token({"backend"})});
  for (const char* y : {"0", "20"})
    backend.call(*parse_call(
        "fire",
        fmt::format(R"({{"origin": [400, {0}], "velocity": [-900, 0], "user_data": 1{0}}})", y)));
  backend.call(*parse_call("step", R"({"ticks": 100})"));
  const std::string heard =
      run_program({"hordewire-cli", "events", "--server", server.address(), "--token",
                   token({"player", "--target", "p"}), "--after", "0", "--kinds",
                   "fired,zone_entered,projectile_ended", "--count", "3"})
          .out;
  EXPECT_THAT(heard,
              AllOf(HasSubstr("\"near\""), HasSubstr("\"user_data\":120"), HasSubstr("expired"),
                    Not(HasSubstr("\"far\"")), Not(HasSubstr("\"user_data\":10"))));
}

TEST(LiveBattle, AClientSeesTeamsHealthAndKills) {
  const TempDir dir;
  const LiveServer server(
      {"serve", dir.write("s.toml", profile("health.max = 200") + agent_at({}) +
                                        target_at({5, 0}, "p", "team = 'elves'"))});
  Client client({.server = server.address()});
  std::optional<Client::Departure> departure;
  client.on_disappear([&](const auto&, const Client::Departure& why) { departure = why; });
  const auto health_is = [&](double share) {
    return client.poll() && client.agents().size() == 1 &&
           std::abs(client.agents()[0].health - share) < 0.005;
  };
  wait_for("a whole agent", [&] { return health_is(1) && !client.targets().empty(); });
  EXPECT_EQ(client.targets()[0].team, "elves");
  const v1::Request blow = *parse_call("damage", R"({"amount": 150, "agents": {"ids": [1]}})");
  EXPECT_EQ(client.call(blow).results(0).damage().hit_count(), 1);
  wait_for("its wound", [&] { return health_is(0.25); });
  client.call(blow);
  wait_for("its death", [&] { return client.poll(), departure.has_value(); });
  EXPECT_TRUE(departure->killed);
}

TEST(LiveBattle, BothDemosAreFoughtOut) {
  for (const auto& [name, event] :
       {std::pair("battle", "despawned"), {"siege", "obstacle_broken"}}) {
    const LiveServer server({"demo", name});
    server.call("pause");
    const Json before = server.call("status").json();

    server.call("step", R"({"ticks": 1500})");
    EXPECT_LT(server.call("status").json()["agents"], before["agents"]);
    EXPECT_THAT(run_program({"hordewire-cli", "events", "--server", server.address(), "--after",
                             "0", "--kinds", event, "--count", "1"})
                    .out,
                HasSubstr(event));
  }
  EXPECT_THAT(run_program({"hordewire", "demo", "picnic"}).err, HasSubstr("siege"));
}

}  // namespace

}  // namespace hordewire
