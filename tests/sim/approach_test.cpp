#include <gtest/gtest.h>

#include <set>

#include "tests/support/scenario.h"

namespace hordewire {
namespace {

double x_of(const Body& body) { return body.position.x; }
std::string walking(double speed) {
  return fmt::format("path = {{points = [[1000, 0]], speed = {}}}", speed);
}

TEST(Approach, ATrailKeepsTheCrowdBehindAMovingTarget) {
  const auto centre = [](double trail) {
    Scenario s(profile(fmt::format("approach.trail_distance = {}", trail)) +
               target_at({}, "p", walking(2)) + horde_in(24, {-8, 0}, 4));
    s.run(15);
    return mean(s.bodies(), x_of);
  };
  EXPECT_GE(centre(0) - centre(3), 2);
}

TEST(Approach, ATrailChangesNothingBehindAStillTarget) {
  Scenario plain(target_at({}) + horde_in(40, {-12, 0}, 4));
  Scenario trailing(profile("approach.trail_distance = 3") + target_at({}) +
                    horde_in(40, {-12, 0}, 4));
  plain.run(8);
  trailing.run(8);
  for (const Body& body : plain.bodies()) EXPECT_EQ(body.position, trailing.body(body.id).position);
}

TEST(Approach, ALoneFasterAgentOfAnyIdCatchesAWalkerAndStaysClose) {
  for (size_t id = 1; id <= 20; ++id) {
    Scenario s(target_at({}, "p", walking(3)) + horde_in(id - 1, {}, 5));
    s.call("despawn", R"({"agents": {"all": true}})");
    s.call("spawn", R"({"positions": [[-10, 2]]})");
    for (s.run(15); s.seconds() < 25; s.run_ticks(1)) {
      ASSERT_LT(length(s.body(id).position - s.target()) - 0.9, 0.5) << "id " << id;
    }
  }
}

TEST(Approach, AnAgentThatCannotMoveIsNotWaitingBehindOthers) {
  Scenario s(profile("approach.weight = 0") + target_at({}) + agent_at({30, 0}));
  s.run(5);
  EXPECT_EQ(s.body().state, AgentState::kApproaching);
}

TEST(Surround, AgentsSettleInsideTheBand) {
  for (const char* adaptive : {"true", "false"}) {
    Scenario s(
        profile(fmt::format("surround = {{standoff = 4, width = 2, adaptive = {}}}", adaptive)) +
        target_at({}) + horde_in(12, {25, 7}, 6) + agent_at({1, 0}));
    s.run(25);
    for (const Body& body : s.bodies()) {
      EXPECT_NEAR(length(body.position), 5.9, 1.3) << adaptive;
      EXPECT_EQ(body.state, AgentState::kSurrounding);
    }
  }
}

TEST(Surround, AgentsGoRoundTheBandAndNeverAcrossIt) {
  Scenario s(profile("surround = {standoff = 5, width = 1, adaptive = false}") + target_at({}) +
             horde_in(12, {-25, 0}, 4));
  for (; s.seconds() < 20; s.run_ticks(1)) {
    ASSERT_EQ(count(s.bodies(), [](const Body& b) { return length(b.position) < 5; }), 0);
  }
  EXPECT_GE(count(s.bodies(), [](const Body& b) { return b.position.x > 1; }), 2);
}

TEST(Surround, CheapPointsSpreadAHordeBeforeItArrives) {
  std::set<int> headings;
  for (size_t id = 1; id <= 12; ++id) {
    Scenario s(target_at({}) + horde_in(id - 1, {500, 0}, 5) + agent_at({-20, 0}));
    s.run(0.5);
    headings.insert(static_cast<int>(360 * turns_of(s.body(id).velocity)));
  }
  EXPECT_GE(headings.size(), 6);
}

TEST(Surround, ArchersAndZombiesShareAPlayer) {
  Scenario s(profile("surround = {standoff = 9, width = 0}", "archer") + target_at({}) +
             horde_in(20, {-15, 0}, 4) + horde_in(20, {-30, 0}, 4, "profile = 'archer'"));
  s.run(25);
  for (const Body& b : s.bodies()) {
    EXPECT_NE(b.slot, 0);
    EXPECT_NEAR(length(b.position), b.profile == "archer" ? 9.9 : 2.1,
                b.profile == "archer" ? 0.1 : 1.1);
  }
}

TEST(Surround, NobodySettlesBehindAWallFromItsTarget) {
  for (const char* adaptive : {"true", "false"}) {
    Scenario s(profile(fmt::format("surround.adaptive = {}", adaptive)) + target_at({}) +
               wall_from({0.8, -8}, {0.8, 8}) + horde_in(30, {15, 0}, 4));
    s.run(25);
    EXPECT_EQ(count(s.bodies(),
                    [](const Body& b) { return b.position.x < 0.8 && length(b.position) < 7; }),
              30)
        << adaptive;
  }
}

TEST(Surround, OnlyTheFullTierGetsSlots) {
  Scenario s("detail = {full_agents = 5, reduced_agents = 3}" + target_at({}) +
             horde_in(60, {}, 12));
  s.run(10);
  const size_t holders = count(s.bodies(), [](const Body& b) { return b.slot != 0; });
  EXPECT_GE(holders, 5);
  EXPECT_LE(holders, 8);
}

TEST(TargetChoice, AgentsTakeTheNearestUnlessAssigned) {
  Scenario s(target_at({-10, 0}, "west") + target_at({30, 0}, "east") + agent_at({}) +
             agent_at({25, 0}) + agent_at({0, 3}, "target = 'east'"));
  s.run_ticks(1);
  EXPECT_EQ(s.body(1).target, "west");
  EXPECT_EQ(s.body(2).target, "east");
  EXPECT_EQ(s.body(3).target, "east");
}

TEST(TargetChoice, TheNearestOfManyIsFound) {
  std::string toml = profile("movement.max_speed = 0\nbody.solid = false") + horde_in(500, {}, 300);
  std::vector<Vec2> targets;
  for (int i = 0; i < 200; ++i) {
    targets.push_back({noise(2, i, 0) * 500 - 250, noise(2, i, 1) * 500 - 250});
    toml += target_at(targets.back(), std::to_string(i), "radius = 0");
  }
  Scenario s(toml);
  s.run_ticks(1);
  for (const Body& b : s.bodies()) {
    const auto nearest =
        std::ranges::min_element(targets, {}, [&](Vec2 t) { return length(t - b.position); });
    EXPECT_EQ(b.target, std::to_string(nearest - targets.begin()));
  }
}

TEST(TargetChoice, NobodyDithersBetweenTwoThatSway) {
  const auto sway = [](double x) {
    return fmt::format("path = {{points = [[{}, 0], [{}, 0]], loop = true}}", x - 0.5, x + 0.5);
  };
  Scenario s(profile("movement.max_speed = 0") + target_at({-20, 0}, "west", sway(-20)) +
             target_at({20, 0}, "east", sway(20)) + agent_at({}));
  std::set<std::string> chosen;
  for (s.run_ticks(1); s.seconds() < 10; s.run_ticks(1)) chosen.insert(s.body().target);
  EXPECT_EQ(chosen.size(), 1);
}

TEST(TargetChoice, AnInactiveTargetLendsItsAgentsUntilItIsBack) {
  Scenario s(target_at({-10, 0}, "west") + target_at({30, 0}, "east") +
             agent_at({}, "target = 'east'"));
  for (
      const auto& [command, json, chased] : std::vector<std::array<std::string, 3>>{
          {"set_target", R"({"id": "east", "active": false})", "west"},
          {"set_target", R"({"id": "east", "active": true})", "east"},
          {"remove_target", R"({"id": "east"})", "west"},
          {"set_target", R"({"id": "east", "position": [90, 0]})", "west"},
          {"batch",
           R"({"commands": [{"remove_target": {"id": "east"}}, {"remove_target": {"id": "west"}}]})",
           ""}}) {
    s.call(command, json);
    s.run_ticks(1);
    EXPECT_EQ(s.body().target, chased) << json;
  }
  EXPECT_EQ(s.body().state, AgentState::kIdle);
}

}  // namespace
}  // namespace hordewire
