#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <csignal>

#include "tests/e2e/programs.h"
#include "tests/support/scenario.h"

namespace hordewire {
namespace {

TEST(LiveKeep, ItStreamsHeightsAndRecoversInMidLeapWithNoLevelFile) {
  const TempDir dir;
  dir.write("keep.obj", example_scene("keep.obj"));
  LiveServer server({"serve",
                     dir.write("keep.toml", "paused = true\n" + example_scene("keep.toml")),
                     "--state-dir", dir / "state", "--keep-history"});
  server.call("set_link", R"({"id": "rope", "from": [0, 0], "to": [0, -5, 4], "seconds": 30})");
  server.call("step", R"({"ticks": 575})");
  const Json agents = server.call("list_agents").json()["agents"];
  EXPECT_TRUE(
      std::ranges::any_of(agents, [](const Json& agent) { return agent["state"] == "crossing"; }));

  Client client({.server = server.address()});
  while (client.agents().size() < agents.size())
    ASSERT_TRUE(client.poll(std::chrono::milliseconds(20)));
  for (const Client::Agent& agent : client.agents())
    ASSERT_NEAR(agent.z, agents[agent.id - 1]["position"]["z"].get<double>(), 1.0 / 64);
  ASSERT_NE(client.surface(), nullptr);
  EXPECT_GT(client.surface()->triangles_size(), 100);
  EXPECT_EQ(client.links().at("rope").seconds(), 30);
  server.call("remove_link", R"({"id": "rope"})");
  while (client.links().contains("rope")) ASSERT_TRUE(client.poll(std::chrono::milliseconds(20)));

  const std::string hash = server.call("status").json()["state_hash"];
  server.stop(SIGKILL);
  std::filesystem::remove(dir / "keep.obj");
  const Finished replay = run_program({"hordewire", "replay", dir / "state/keep", "--verify"});
  EXPECT_EQ(replay.exit_code, 0) << replay.err;
  EXPECT_THAT(replay.out, testing::HasSubstr(hash));
  EXPECT_EQ(LiveServer({"serve", "--state-dir", dir / "state"}).call("status").json()["state_hash"],
            hash);
}

}  // namespace
}  // namespace hordewire
