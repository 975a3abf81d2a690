#include "tests/e2e/programs.h"

#include <arpa/inet.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <sys/socket.h>
#include <unistd.h>

#include <csignal>
#include <random>

#include "proto/schema/call.h"
#include "proto/wire/protocol.h"
#include "tests/support/scenario.h"

namespace hordewire {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;
using testing::StartsWith;

constexpr const char* kYard = HORDEWIRE_ROOT "/scenes/yard.toml";
constexpr const char* kStrike = HORDEWIRE_ROOT "/scenes/behaviors/strike.toml";
constexpr const char* kDepot = HORDEWIRE_ROOT "/scenes/depot.toml";

void send_raw(const std::string& address, int type, std::string_view bytes) {
  const sockaddr_in to{
      AF_INET, htons(std::stoi(address.substr(address.rfind(':') + 1))), {htonl(INADDR_LOOPBACK)}};
  const int descriptor = socket(AF_INET, type, 0);
  ASSERT_EQ(connect(descriptor, reinterpret_cast<const sockaddr*>(&to), sizeof to), 0);
  send(descriptor, bytes.data(), bytes.size(), MSG_NOSIGNAL);
  close(descriptor);
}

TEST(Harness, NamesAProgramThatWasNotBuilt) {
  EXPECT_THAT([] { run_program({"hordewire-absent"}); },
              testing::ThrowsMessage<std::system_error>(HasSubstr("/hordewire-absent")));
}

TEST(Simulate, WritesItsResultTraceAndPicture) {
  const TempDir dir;
  const std::string scene =
      dir.write("s.toml", "room = '<b>'" + target_at({}, "a,<i>") + horde_in(10, {9, 0}, 3));
  const Finished run =
      run_program({"hordewire", "simulate", scene, "--ticks", "25", "--trace", dir / "t.csv",
                   "--trace-every", "10", "--svg", dir / "p.svg", "--json", "--simd", "scalar"});
  ASSERT_EQ(run.exit_code, 0) << run.err;
  Scenario control(read_file(scene));
  control.run_ticks(20);
  EXPECT_LT(length(read_trace(dir / "t.csv").at({20, 7}) - control.body(7).position), 1e-4);
  control.run_ticks(5);
  EXPECT_EQ(run.json()["state_hash"], control.hash());
  EXPECT_EQ(run.json()["simd"], "scalar");
  EXPECT_EQ(read_trace(dir / "t.csv").size(), 30);
  EXPECT_THAT(read_file(dir / "t.csv"),
              StartsWith("tick,id,x,y,vx,vy,facing_deg,radius,state,profile,target,z\n0,1,"));
  EXPECT_THAT(read_file(dir / "t.csv"), HasSubstr(",0.4,approaching,default,\"a,<i>\",0.000\n"));
  EXPECT_THAT(read_file(dir / "p.svg"),
              testing::AllOf(HasSubstr("a,&#60;i&#62;"), testing::Not(HasSubstr("<b>"))));
}

TEST(Simulate, WritesEventsAsLinesOfJson) {
  const TempDir dir;
  run_program({"hordewire", "simulate", kStrike, "--ticks", "090", "--events", dir / "e.jsonl"});
  std::ifstream file(dir / "e.jsonl");
  std::vector<Json> events;
  for (std::string line; std::getline(file, line);) events.push_back(Json::parse(line));
  ASSERT_GT(events.size(), 6);
  for (size_t i = 0; i < events.size(); ++i) EXPECT_EQ(events[i]["seq"], i + 1);
  EXPECT_EQ(events[0]["spawned"]["ids"].size(), 30);
  EXPECT_EQ(events[1]["strike_started"]["target"], "p");
}

TEST(Check, DescribesABareLevel) {
  const Json json =
      run_program({"hordewire", "check", HORDEWIRE_ROOT "/scenes/depot.map", "--json"}).json();
  EXPECT_EQ(json["obstacles"], 6);
  EXPECT_EQ(json["solid_tiles"], 474);
  EXPECT_EQ(json["bounds"], Json::parse(R"({"min": {"x": 0, "y": 0}, "max": {"x": 64, "y": 22}})"));
  EXPECT_EQ(json["warnings"], Json::array());
}

TEST(Check, SaysWhatItTookAsWalls) {
  const std::string crypt = HORDEWIRE_ROOT "/scenes/crypt.tmx";
  const Json json = run_program({"hordewire", "check", crypt, "--json"}).json();
  EXPECT_EQ(json["walls"]["step"], 1);
  EXPECT_EQ(json["walls"]["layers"], Json::array({"Collision/Walls", "Collision/Props"}));
  EXPECT_EQ(json["walls"]["ids"], Json::array({"gate"}));
  EXPECT_EQ(json["layers"][0], "Water");
  EXPECT_THAT(run_program({"hordewire", "check", crypt}).out, HasSubstr("guessed by step 1"));
}

TEST(Programs, BadUsageAndBadInputExitWithTwoAndSayWhy) {
  const TempDir dir;
  const std::string bad = dir.write("bad.toml", "\nsede = 1");
  for (const auto& [arguments, words] :
       std::vector<std::pair<std::vector<std::string>, std::string>>{
           {{"hordewire"}, "subcommand"},
           {{"hordewire", "check", bad}, "bad.toml:2:1: sede: unknown key"},
           {{"hordewire", "serve", bad}, "bad.toml:2:1: sede: unknown key"},
           {{"hordewire", "simulate", bad, "--ticks", "1"}, "bad.toml:2:1: sede: unknown key"},
           {{"hordewire", "simulate", kYard, "--ticks", "-1"}, "--ticks"},
           {{"hordewire", "simulate", kYard, "--ticks", "1", "--simd", "mmx"}, "scalar"},
           {{"hordewire", "simulate", kYard, "--ticks", "1", "--trace", dir / "no/t.csv"},
            "cannot be written"},
           {{"hordewire", "serve", kYard, kYard}, "also called"},
           {{"hordewire", "demo", "--key-file", bad}, "a key needs at least 32 bytes"},
           {{"hordewire", "demo", "--tls-cert", bad, "--tls-key", bad}, "is not a PEM certificate"},
           {{"hordewire", "token", "--key-file", kYard, "--role", "player", "--room", "r"},
            "--target"},
           {{"hordewire", "demo", "--listen", "7700"}, "HOST:PORT"},
           {{"hordewire", "demo", "--listen", "http://127.0.0.1:0"}, "HOST:PORT"},
           {{"hordewire", "check", kYard, "--svg", "--json"}, "--svg: needs a value before --json"},
           {{"hordewire-load", "--json", "--quiet"}, "--json: needs a value before --quiet"},
           {{"hordewire", "serve", "--max-kbps", "0"}, "--max-kbps: Value 0 not in range"},
           {{"hordewire-cli", "events", "--server", "127.0.0.1:0", "--count", "-1"}, "--count"},
           {{"hordewire-cli", "events", "--server", "127.0.0.1:0", "--after", "-1"}, "--after"},
           {{"hordewire-cli", "watch", "--transport", "pigeon"}, "--transport"}}) {
    const Finished run = run_program(arguments);
    EXPECT_EQ(run.exit_code, 2) << words;
    EXPECT_THAT(run.err, HasSubstr(words));
    EXPECT_EQ(run.out, "");
  }
}

/// Each command line ends with the flag that is given `value`.
void expect_refused(const std::string& value, const std::string& why,
                    const std::vector<std::vector<std::string>>& command_lines) {
  for (std::vector<std::string> arguments : command_lines) {
    const std::string flag = arguments.back();
    arguments.push_back(value);
    const Finished run = run_program(arguments);
    EXPECT_EQ(run.exit_code, 2) << flag;
    EXPECT_THAT(run.err, HasSubstr(fmt::format("{}: {}", flag, why)));
  }
}

TEST(Programs, NoFlagTakesNanForANumber) {
  expect_refused(
      "nan", "must be a number",
      {{"hordewire", "serve", "--listen", "127.0.0.1:0", "--client-timeout"},
       {"hordewire", "serve", "--listen", "127.0.0.1:0", "--checkpoint-seconds"},
       {"hordewire", "serve", "--listen", "127.0.0.1:0", "--first-room-timeout"},
       {"hordewire", "token", "--key-file", "k", "--role", "player", "--room", "r", "--ttl"},
       {"hordewire-cli", "watch", "--server", "127.0.0.1:0", "--seconds"},
       {"hordewire-cli", "events", "--server", "127.0.0.1:0", "--seconds"}});
}

TEST(Programs, AnEmptyValueIsRefusedAndNotTakenForAFlagLeftOut) {
  expect_refused(
      "", "is empty",
      {{"hordewire", "token", "--key-file", kYard, "--role", "player", "--room", "r", "--target",
        "p", "--max-speed"},
       {"hordewire", "serve", "--listen", "127.0.0.1:0", "--tls-key", kYard, "--tls-cert"},
       {"hordewire", "serve", "--listen", "127.0.0.1:0", "--key-file"},
       {"hordewire", "serve", "--listen", "127.0.0.1:0", "--state-dir"},
       {"hordewire", "simulate", kYard, "--ticks", "1", "--svg"},
       {"hordewire-cli", "rooms", "--server", "127.0.0.1:0", "--token"},
       {"hordewire-load", "--server"}});
}

TEST(Programs, AWholeNumberIsDecimalHoweverItIsTyped) {
  const auto simulate = [](const std::string& ticks) {
    return run_program({"hordewire", "simulate", kYard, "--ticks", ticks});
  };
  for (const char* ten : {"010", "+010", " 010", "10\r"})
    EXPECT_THAT(simulate(ten).out, testing::ContainsRegex("^ticks +10\n"));
  for (const std::string wrong : {"0x10", "+0x10", "-18446744073709551615", "1.5"})
    EXPECT_THAT(simulate(wrong).err, HasSubstr("in its range, not \"" + wrong));
  const Finished run = run_program({"hordewire-load", "--rooms", "01001"});
  EXPECT_EQ(run.exit_code, 2);
  EXPECT_THAT(run.err, HasSubstr("--rooms: Value 1001 not in range"));
}

TEST(Programs, HelpNeedsNoArgumentsBeforeOrAfterAVerb) {
  EXPECT_EQ(run_program({"hordewire", "--help", "simulate"}).exit_code, 0);
  EXPECT_EQ(run_program({"hordewire", "simulate", "--help"}).exit_code, 0);
}

TEST(Programs, AFlagWinsOverItsVariableAndOtherVerbsIgnoreThat) {
  const auto with = [](const std::string& variable, std::vector<std::string> arguments) {
    arguments[0].insert(0, HORDEWIRE_BIN "/");
    arguments.insert(arguments.begin(), {"/usr/bin/env", variable});
    return arguments;
  };
  for (const char* verb : {"demo", "serve"}) {
    const Process server(
        with("HORDEWIRE_LISTEN=junk", {"hordewire", verb, "--listen", "127.0.0.1:0"}));
    EXPECT_THAT(server.line(), HasSubstr("listening on 127.0.0.1:"));
  }
  EXPECT_EQ(
      run_program(with("HORDEWIRE_SCENE_DIR=/no/such", {"hordewire", "check", kYard})).exit_code,
      0);
  const LiveServer server({"serve", kYard});
  for (std::vector<std::string> verb :
       std::vector<std::vector<std::string>>{{"call", "status"},
                                             {"watch", "--seconds", "0.1"},
                                             {"events", "--seconds", "0.1"},
                                             {"rooms"}}) {
    verb.insert(verb.begin(), "hordewire-cli");
    const Finished lost = run_program(with("HORDEWIRE_SERVER=junk", verb));
    EXPECT_THAT(lost.out + lost.err, HasSubstr("junk")) << verb[1];
    verb.insert(verb.end(), {"--server", server.address()});
    const Finished run = run_program(with("HORDEWIRE_SERVER=junk", verb));
    EXPECT_THAT(run.out + run.err, testing::Not(HasSubstr("junk"))) << verb[1];
  }
}

TEST(Serve, ARunningRoomStreamsWhatSimulateComputes) {
  const TempDir dir;
  const LiveServer server({"serve", kYard});
  const Finished watch =
      run_program({"hordewire-cli", "watch", "--server", server.address(), "--seconds", "2",
                   "--encoding", "plain", "--trace", dir / "seen.csv", "--json"});
  EXPECT_EQ(watch.json()["agents"], 500);
  Scenario control(example_scene("yard.toml"));
  Bodies bodies = control.bodies();
  const auto seen = read_trace(dir / "seen.csv");
  ASSERT_GE(seen.size(), 1000);
  for (const auto& [key, position] : seen) {
    if (key.first > control.world().tick()) {
      control.run_ticks(key.first - control.world().tick());
      bodies = control.bodies();
    }
    ASSERT_LE(length(position - bodies[key.second - 1].position), 1.0 / 64);
  }
}

TEST(Serve, WrongCommandsAndGarbageHarmNobody) {
  const TempDir dir;
  const std::string scene = "paused = true\n" + example_scene("yard.toml");
  const LiveServer server({"serve", dir.write("s.toml", scene)});
  Client client({.server = server.address()});
  for (const double wrong : {std::nan(""), Rect::kInfinity, 1e38}) {
    v1::Command command;
    command.mutable_set_target()->set_id("p1");
    command.mutable_set_target()->mutable_position()->set_x(wrong);
    EXPECT_EQ(client.call(command).error().field(), "commands[0].set_target.position.x");
  }
  const Finished refused = server.call("remove_target", R"({"id": "nobody"})");
  EXPECT_EQ(refused.exit_code, 2);
  EXPECT_EQ(
      refused.json(),
      Json::parse(
          R"({"error": {"code": "not_found", "message": "no target \"nobody\"", "field": "id"}})"));

  std::mt19937 random(1);
  const std::string hello = std::string(kPreamble) + std::string("\x06\x0a\x04\x08\x01\x1a\x00", 7);
  for (int i = 0; i < 300; ++i) {
    std::string noise(random() % 2000, 0);
    for (char& byte : noise) byte = static_cast<char>(random() >> (i % 2 == 0 ? 24 : 27));
    send_raw(server.address(), SOCK_DGRAM, noise);
    send_raw(server.address(), SOCK_STREAM, hello.substr(0, i % (hello.size() + 1)) + noise);
  }
  EXPECT_EQ(client.call(*parse_call("step", R"({"ticks": 30})")).tick(), 30);
  Scenario control(scene);
  control.run_ticks(30);
  EXPECT_EQ(server.call("status").json()["state_hash"], control.hash());
  const uint64_t before = client.stats().snapshots;
  while (client.stats().snapshots < before + 3) ASSERT_TRUE(client.poll(50ms));
  EXPECT_EQ(client.agents().size(), 500);
}

TEST(Serve, EachSceneIsARoom) {
  const LiveServer server({"serve", kYard, kDepot});
  EXPECT_THAT(server.call("status").out, HasSubstr("expected one of depot, yard"));
  EXPECT_EQ(run_program({"hordewire-cli", "call", "status", "--room", "depot", "--server",
                         server.address()})
                .json()["agents"],
            250);
  const Finished second = run_program({"hordewire", "demo", "--listen", server.address()});
  EXPECT_EQ(second.exit_code, 1);
  EXPECT_THAT(second.err, HasSubstr("in use"));
}

TEST(Client, TheExamplePlays) {
  const TempDir dir;
  const LiveServer server({"serve", dir.write("empty.toml", "")});
  EXPECT_THAT(run_program({"hordewire-example-player", server.address()}).out,
              testing::MatchesRegex("saw 100 agents, and hit with ([5-9]|10) shots\n"));
  EXPECT_LT(server.call("list_targets").json()["targets"][0]["position"]["x"], 5);
}

TEST(Client, SeesTheDemoItsDeathsAndItsEnd) {
  LiveServer server({"demo"});
  Client client({.server = server.address(), .room = "demo", .reconnect_timeout = 300ms});
  std::map<uint32_t, uint32_t> deaths;
  client.on_disappear(
      [&](const Client::Agent& agent, Client::Departure why) { deaths[agent.id] = why.reason; });
  while (client.targets().empty() || client.agents().size() < 1000) ASSERT_TRUE(client.poll(50ms));
  EXPECT_EQ(client.session().tick_hz, 30);
  EXPECT_EQ(client.session().role, v1::ROLE_BACKEND);
  EXPECT_FALSE(Client({.server = server.address(), .room = "*"})
                   .call(*parse_call("list_rooms", ""))
                   .has_error());
  EXPECT_TRUE(client.obstacles().contains("fountain"));
  EXPECT_EQ(client.profiles().at(0).name(), "default");
  EXPECT_GT(client.call(*parse_call("list_agents", "")).ByteSizeLong(), 2 * kMaxServerMessageBytes);
  client.call(*parse_call("despawn", R"({"agents": {"ids": [5]}, "reason": 9})"));
  while (deaths.empty()) ASSERT_TRUE(client.poll(50ms));
  EXPECT_THAT(deaths, testing::ElementsAre(std::pair(5, 9)));
  bool removed = false;
  client.on_scene([&](const v1::SceneUpdate& update) {
    removed |= std::ranges::count(update.removed_obstacles(), "fountain") > 0;
  });
  client.call(*parse_call("remove_obstacle", R"({"id": "fountain"})"));
  while (!removed) ASSERT_TRUE(client.poll(50ms));

  EXPECT_EQ(server.stop(SIGTERM).exit_code, 0);
  while (client.poll(50ms)) {
  }
  EXPECT_EQ(client.call(*parse_call("status", "")).error().message(),
            "the server is shutting down");
  const Finished late = server.call("status");
  EXPECT_EQ(late.exit_code, 1);
  EXPECT_THAT(late.out, HasSubstr("cannot connect"));
}

}  // namespace
}  // namespace hordewire
