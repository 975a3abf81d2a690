// The real server on a real disk. HORDEWIRE_KILLS sets how often it is killed.

#include <fmt/ranges.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <sched.h>
#include <sys/mount.h>

#include <csignal>
#include <random>
#include <set>
#include <thread>

#include "proto/schema/call.h"
#include "server/store/room_folder.h"
#include "tests/e2e/programs.h"
#include "tests/e2e/sockets.h"
#include "tests/support/random_commands.h"
#include "tests/support/scenario.h"

namespace hordewire {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;
namespace fs = std::filesystem;

class StoredServer : public testing::Test {
 protected:
  StoredServer() { dir_.write("profiles.toml", example_scene("profiles.toml")); }

  std::vector<std::string> serve(std::vector<std::string> more = {}) const {
    more.insert(more.begin(), {"serve", scene_, "--state-dir", state_});
    return more;
  }
  Finished fail_to_start() const {
    return run_program({"hordewire", "serve", "--state-dir", state_, "--listen", "127.0.0.1:0"});
  }
  Finished replay(std::vector<std::string> more) const {
    more.insert(more.begin(), {"hordewire", "replay", state_ + "/yard"});
    return run_program(std::move(more));
  }
  /// Leaves a paused room whose journal ends with five spawns.
  void spawn_and_crash() const {
    LiveServer server(serve());
    ASSERT_EQ(server.call("pause").exit_code, 0);
    ASSERT_EQ(server.call("despawn", R"({"agents": {"all": true}})").exit_code, 0);
    RawSocket socket(server.address());
    for (int i = 0; i < 5; ++i)
      ASSERT_EQ(socket.request("POST /v1/rooms/yard/spawn", R"({"positions": [[1, 1]]})").status,
                200);
    server.stop(SIGKILL);
  }
  /// Runs `body` on a thread that, with its children, has a small disk of its own as the state.
  void on_own_disk(const std::function<void()>& body) const {
    bool allowed = false;
    fs::create_directory(state_);
    std::thread([&] {
      allowed = unshare(CLONE_NEWNS) == 0 &&
                mount(nullptr, "/", nullptr, MS_REC | MS_PRIVATE, nullptr) == 0 &&
                mount("none", state_.c_str(), "tmpfs", 0, "size=4m") == 0;
      if (!allowed) return;
      EXPECT_NO_THROW(body());
      umount2(state_.c_str(), MNT_DETACH);
    }).join();
    if (!allowed) GTEST_SKIP() << "a mount of the test's own needs root";
  }

  TempDir dir_;
  std::string scene_ = dir_.write("yard.toml", playground(500));
  std::string state_ = dir_ / "state";
  std::string journal_ = state_ + "/yard/000000000000.journal";
};

TEST_F(StoredServer, KillsAtRandomMomentsLoseNothingAcknowledgedAndApplyNothingTwice) {
  const char* asked = std::getenv("HORDEWIRE_KILLS");
  const int kills = asked ? std::stoi(asked) : 12;
  // An address of its own, since the port is free between two servers.
  const std::string address =
      fmt::format("127.1.{}.{}:7700", getpid() / 250 % 250, 1 + getpid() % 250);
  std::optional<Process> server;
  const auto start = [&] {
    server.emplace(std::vector<std::string>{"hordewire", "serve", scene_, "--state-dir", state_,
                                            "--keep-history", "--checkpoint-seconds", "0.05",
                                            "--listen", address});
  };
  start();
  server->line();
  std::vector<Client> clients;
  for (int i = 0; i < 3; ++i)
    clients.emplace_back(Client::Options{.server = address, .reconnect_timeout = 2min});
  ASSERT_FALSE(
      clients[0]
          .call(*parse_call(
              "set_profile",
              R"({"name": "tally", "create": true, "profile": {"approach": {"enabled": false}}})"))
          .has_error());
  for (Client& client : clients) ASSERT_FALSE(client.call(*parse_call("status", "")).has_error());

  std::mt19937 random(1);
  RandomCommands commands(1);
  std::map<uint32_t, uint32_t> acknowledged;
  uint32_t sent = 0;
  size_t awaited = 0;
  const auto play = [&](bool sends) {
    for (Client& client : clients) client.poll();
    if (!sends || awaited >= 8) return;
    Client& client = clients[random() % clients.size()];
    ++awaited;
    ++sent;
    client.send(commands.next());
    client.send(
        *parse_call(
            "spawn",
            fmt::format(R"({{"profile": "tally", "positions": [[{}, {}]], "user_data": {}}})",
                        500 + sent % 200, sent / 200, sent)),
        [&, number = sent](const v1::Reply& reply) {
          --awaited;
          if (!reply.has_error()) acknowledged[reply.results(0).spawn().ids(0)] = number;
        });
  };
  for (int kill = 0; kill < kills; ++kill, start()) {
    // One in four falls in the recovery itself.
    const size_t before = acknowledged.size();
    if (kill % 4 != 3)
      wait_for("the clients to carry on", [&] { return play(true), acknowledged.size() > before; });
    const Instant moment =
        Clock::now() + std::chrono::microseconds(random() % (kill % 4 != 3 ? 200'000 : 40'000));
    wait_for("the moment", [&] { return play(true), Clock::now() >= moment; });
    const Finished killed = server->finish(SIGKILL);
    ASSERT_EQ(killed.exit_code, -1) << killed.err;
    ASSERT_THAT(killed.err, Not(HasSubstr("differs")));
  }
  wait_for("the last replies", [&] { return play(false), awaited == 0; });
  for (Client& client : clients) ASSERT_FALSE(client.call(*parse_call("pause", "")).has_error());

  std::map<uint32_t, uint32_t> found;
  const v1::Reply listed =
      clients[0].call(*parse_call("list_agents", R"({"agents": {"profiles": ["tally"]}})"));
  for (const v1::Agent& agent : listed.results(0).list_agents().agents())
    found[agent.id()] = agent.user_data();
  EXPECT_TRUE(found == acknowledged)
      << found.size() << " agents for " << acknowledged.size() << " acknowledged spawns";
  const v1::StatusResult status = clients[0].call(*parse_call("status", "")).results(0).status();
  wait_for("every client to have the crowd", [&] {
    play(false);
    return std::ranges::all_of(
        clients, [&](const Client& client) { return client.agents().size() == status.agents(); });
  });
  EXPECT_EQ(server->finish(SIGTERM).exit_code, 0);
  const Finished replayed = replay({"--verify", "--json"});
  ASSERT_EQ(replayed.exit_code, 0) << replayed.err;
  EXPECT_EQ(replayed.json()["state_hash"], Json(status.state_hash()));
  fmt::print("{} kills, {} of {} spawns acknowledged, {} hashes verified\n", kills,
             acknowledged.size(), sent, replayed.json()["hashes_verified"].dump());
}

TEST_F(StoredServer, ASignalDrainsItWithAReasonALastCheckpointAndExitCodeZero) {
  std::string hash;
  for (const int signal : {SIGTERM, SIGINT}) {
    LiveServer server(serve());
    EXPECT_EQ(server.process().log().find("the stored room is used") != std::string::npos,
              signal == SIGINT);
    Client client({.server = server.address(), .reconnect_timeout = 0s});
    ASSERT_FALSE(client.call(*parse_call("pause", "")).has_error());
    const std::string now = server.call("status").json()["state_hash"];
    EXPECT_EQ(now, hash.empty() ? now : hash);
    hash = now;
    EXPECT_EQ(server.stop(signal).exit_code, 0);
    wait_for("the goodbye", [&] { return !client.poll(10ms); });
    EXPECT_EQ(client.error()->message(), "the server is shutting down");
    const Json replayed = replay({"--verify", "--json"}).json();
    EXPECT_EQ(std::pair(replayed["first_tick"], replayed["state_hash"]),
              std::pair(replayed["ticks"], Json(hash)));
  }
}

TEST_F(StoredServer, ASecondServerCannotOpenTheFolder) {
  const LiveServer first(serve());
  const Finished second = fail_to_start();
  EXPECT_EQ(std::tuple(second.exit_code, second.out, second.err),
            std::tuple(1, "", state_ + ": is in use by another server\n"));
}

TEST_F(StoredServer, ATornTailIsDroppedWithAWarning) {
  spawn_and_crash();
  fs::resize_file(journal_, fs::file_size(journal_) - 3);
  const LiveServer server(serve());
  EXPECT_THAT(server.process().log(), HasSubstr(journal_ + ": dropped a torn tail"));
  EXPECT_EQ(server.call("status").json()["agents"], 4);
}

TEST_F(StoredServer, AFlippedByteIsAnErrorWithItsFileAndOffsetAndCuttingThereMendsIt) {
  spawn_and_crash();
  std::string bytes = read_file(journal_);
  bytes[bytes.size() - 100] ^= 0x10;
  dir_.write("state/yard/000000000000.journal", bytes);
  for (const Finished& run : {fail_to_start(), replay({})}) {
    EXPECT_EQ(run.exit_code, 1);
    EXPECT_THAT(run.err, testing::StartsWith(journal_ + ": is damaged at offset "));
  }
  EXPECT_EQ(read_file(journal_), bytes);
  const std::string error = fail_to_start().err;
  fs::resize_file(journal_, std::stoul(error.substr(error.find("offset ") + 7)));
  EXPECT_THAT(LiveServer(serve()).call("status").json()["agents"].get<int>(),
              testing::AllOf(testing::Gt(1), testing::Lt(5)));
}

TEST_F(StoredServer, AFullDiskRefusesEditsUntilThereIsSpaceAndAReadOnlyOneRefusesToStart) {
  on_own_disk([&] {
    LiveServer server(serve());
    dir_.write("state/filler", std::string(4 << 20, 'x'));
    RawSocket socket(server.address());
    const std::string ids =
        fmt::format("{}", fmt::join(std::vector<uint32_t>(10'000, UINT32_MAX), ","));
    const auto edit = [&] {
      return socket.request(
          "POST /v1/rooms/yard/batch",
          R"({"commands": [{"spawn": {"positions": [[900, 0]], "user_data": 7}}, {"despawn": {"agents": {"ids": [)" +
              ids + "]}}}]}");
    };
    const auto marked = [](const LiveServer& of) {
      const Json agents = of.call("list_agents").json()["agents"];
      return std::ranges::count_if(agents,
                                   [](const Json& agent) { return agent["user_data"] == 7; });
    };
    int accepted = 0;
    while (edit().status == 200) ASSERT_LT(++accepted, 30);
    EXPECT_EQ(edit().status, 503);
    EXPECT_THAT(edit().error(), HasSubstr("No space left on device"));
    EXPECT_EQ(marked(server), accepted);
    const uint64_t tick = server.call("status").json()["tick"];
    wait_for("more ticks", [&] { return server.call("status").json()["tick"] > tick + 10; });
    fs::remove(state_ + "/filler");
    wait_for("an edit to be taken", [&] { return edit().status == 200; });
    server.stop(SIGKILL);
    EXPECT_EQ(marked(LiveServer(serve())), accepted + 1);

    ASSERT_EQ(mount(nullptr, state_.c_str(), nullptr, MS_REMOUNT | MS_RDONLY, nullptr), 0);
    const Finished refused = fail_to_start();
    EXPECT_EQ(refused.exit_code, 1);
    EXPECT_THAT(refused.err, testing::AllOf(HasSubstr(state_), HasSubstr("Read-only file system")));
    EXPECT_EQ(replay({"--verify"}).exit_code, 0);
  });
}

TEST_F(StoredServer, AReplayWritesWhatSimulateDoesAndNamesTheFirstTickThatDiffers) {
  dir_.write("yard.toml", "paused = true\n" + playground(40));
  LiveServer server(serve({"--keep-history", "--checkpoint-seconds", "0.01"}));
  RawSocket socket(server.address());
  for (int i = 0; i < 4; ++i, std::this_thread::sleep_for(80ms))
    ASSERT_EQ(socket.request("POST /v1/rooms/yard/step", R"({"ticks": 25})").status, 200);
  server.stop(SIGTERM);
  const auto outputs = [&](std::vector<std::string> flags, const std::string& name) {
    flags.insert(flags.end(),
                 {"--trace", dir_ / (name + ".csv"), "--events", dir_ / (name + ".jsonl"), "--svg",
                  dir_ / (name + ".svg"), "--trail-ticks", "20"});
    return flags;
  };
  ASSERT_EQ(run_program(outputs({"hordewire", "simulate", scene_, "--ticks", "90"}, "a")).exit_code,
            0);
  ASSERT_EQ(replay(outputs({"--to", "90", "--verify", "--simd", "scalar"}, "b")).exit_code, 0);
  for (const std::string ending : {".csv", ".jsonl", ".svg"})
    EXPECT_TRUE(read_file(dir_ / ("a" + ending)) == read_file(dir_ / ("b" + ending))) << ending;
  ASSERT_EQ(replay({"--from", "60", "--to", "90", "--trace", dir_ / "c.csv"}).exit_code, 0);
  auto later = read_trace(dir_ / "a.csv");
  later.erase(later.begin(), later.lower_bound({60, 0}));
  EXPECT_TRUE(read_trace(dir_ / "c.csv") == later);
  EXPECT_EQ(replay({"--to", "101"}).err, "--to: what is stored ends at tick 100\n");

  const RoomFolder folder(real_disk(), state_ + "/yard");
  stored::Checkpoint start = *folder.read_checkpoint(0);
  start.mutable_simulation()->mutable_script(0)->mutable_command()->set_tick(61);
  ASSERT_FALSE(folder.write_checkpoint(0, start));
  const Finished differs = replay({"--verify"});
  EXPECT_EQ(differs.exit_code, 1);
  EXPECT_THAT(differs.err, testing::ContainsRegex("^tick (50|60) differs"));
  start.mutable_simulation()->set_version(kSimulationVersion + 1);
  ASSERT_FALSE(folder.write_checkpoint(0, start));
  const Finished unknowable = replay({"--verify"});
  EXPECT_EQ(unknowable.exit_code, 2);
  EXPECT_THAT(unknowable.err,
              HasSubstr("cannot compare hashes: the room was stored by simulation version"));
}

// The fixture was left by a killed server. It is never written again: every release must open it.
TEST_F(StoredServer, TheRoomOfFormatVersionOneOpensWhole) {
  fs::copy(HORDEWIRE_ROOT "/tests/store/format-1", state_, fs::copy_options::recursive);
  EXPECT_THAT(replay({"--verify"}).err, HasSubstr("stored by simulation version 1"));
  const LiveServer server({"serve", "--state-dir", state_});
  RawSocket socket(server.address());
  const Json status = server.call("status").json();
  EXPECT_EQ(std::tuple(status["tick"], status["agents"], status["paused"]),
            std::tuple(100, 15, true));
  const Json scene = server.call("get_scene").json()["scene"];
  EXPECT_EQ(std::tuple(scene["seed"], scene["obstacles"].size(), scene["targets"].size(),
                       scene["script"].size()),
            std::tuple(7, 2, 2, 1));
  EXPECT_EQ(scene["profiles"]["guard"]["movement"]["max_speed"], 2.5);
  const Json agents =
      server.call("list_agents", R"({"agents": {"ids": [13, 15]}})").json()["agents"];
  EXPECT_EQ(std::tuple(agents[0]["profile"], agents[0]["user_data"], agents[1]["target"]),
            std::tuple("guard", 41, "q"));
  for (
      const auto& [key, body, id] :
      {std::tuple(
           "before",
           R"({"profile": "guard", "positions": [[-9, 9]], "user_data": 41, "patrol": {"points": [[-9, 9], [-9, -9]]}})",
           13),
       {"after", R"({"positions": [[8, 8], [9, 8]], "target": "q"})", 14}}) {
    EXPECT_EQ(
        socket
            .request("POST /v1/rooms/yard/spawn", body, fmt::format("Idempotency-Key: {}\r\n", key))
            .json()["ids"][0],
        id);
  }
  EXPECT_EQ(server.call("step", R"({"ticks": 300})").exit_code, 0);
  EXPECT_EQ(server.call("status").json()["agents"], 16);
  EXPECT_GT(server.call("overlap", R"({"area": {"circle": {"center": [6, 0], "radius": 5}}})")
                .json()["agents"]
                .size(),
            8);
}

}  // namespace
}  // namespace hordewire
