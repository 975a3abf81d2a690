// Agents sleep where nothing changes, and wake in the tick in which something does.

#include <gtest/gtest.h>

#include "sim/behaviors/plan_turns.h"
#include "tests/support/scenario.h"
#include "tests/support/workloads.h"

namespace hordewire {
namespace {

size_t sleepers_in(Scenario& s, double within = Rect::kInfinity, Vec2 of = {}) {
  const Crowd& crowd = s.world().crowd();
  size_t sleepers = 0;
  for (size_t i = 0; i < crowd.size(); ++i)
    sleepers +=
        length(get(crowd.position, i) - of) < within ? traits::kAsleep.get(crowd.traits[i]) : 0;
  return sleepers;
}

void put_to_sleep(Scenario& s) {
  s.run_until(90, [&] { return sleepers_in(s) == s.world().crowd().size(); });
  ASSERT_EQ(sleepers_in(s), s.world().crowd().size());
}

TEST(Sleep, ASiegeFallsAsleepWithOrWithoutWallsAndStaysAsItIs) {
  for (const std::string& walls : {std::string(), box_at({6, 0}, {1, 12})}) {
    Scenario s(siege(600) + walls);
    put_to_sleep(s);
    s.run(10);
    const Bodies before = s.bodies();
    s.run(10);
    EXPECT_GT(sleepers_in(s), 550);
    EXPECT_TRUE(std::ranges::equal(s.bodies(), before, {}, &Body::position, &Body::position));
    EXPECT_LT(overlap(s.bodies(), 1), 0.02);
  }
}

TEST(Sleep, ALargeCrowdThatQueuesBehindWallsStaysAsleepOverALongRun) {
  for (const int seed : {0, 1, 2}) {
    Scenario s(fmt::format("seed = {}", seed) + target_at({}) +
               profile("approach.enabled = false\nsurround.enabled = false", "idle") +
               horde_in(PlanTurns::kLargeCrowd, {-2000, 0}, 100, "profile = 'idle'") +
               horde_in(1500, {0, 20}, 28) + box_at({0, -30}, {80, 56}) + box_at({-5, 8}, {3, 14}));
    s.run(100);
    for (int tick = 0; tick < 128; ++tick, s.run_ticks(1))
      ASSERT_EQ(sleepers_in(s), s.world().crowd().size()) << seed << " " << tick;
  }
}

TEST(Sleep, ThoseWhoArePressedAgainstTheirTargetSleepToo) {
  for (const size_t agents : {23, 25}) {
    for (int seed = 1; seed <= 8; ++seed) {
      SCOPED_TRACE(fmt::format("{} agents, seed {}", agents, seed));
      Scenario s(fmt::format("seed = {}", seed) + target_at({}) + horde_in(agents, {}, 1.7) +
                 "[[obstacles]]\nwall.points = [[2, 2], [-2, 2], [-2, -2], [2, -2], [2, 2]]");
      put_to_sleep(s);
    }
  }
}

TEST(Sleep, WhateverTouchesASleeperMovesItInThatVeryTick) {
  const std::vector<std::pair<const char*, const char*>> touches{
      {"spawn", R"({"positions": [[50.3, 0]]})"},
      {"spawn", R"({"positions": [[57, 0]], "profile": "giant"})"},
      {"update_agents", R"({"each": [{"id": 2, "position": [50, 0.4]}]})"},
      {"impulse", R"({"agents": {"ids": [1]}, "origin": [49, 0], "strength": 3})"},
      {"set_target", R"({"id": "q", "position": [50.2, 0]})"},
      {"set_obstacle", R"({"id": "crate", "box": {"center": [50.7, 0], "size": [1, 1]}})"},
      {"set_profile", R"({"name": "default", "profile": {"body": {"radius": 0.6}}})"}};
  for (const auto& [command, fields] : touches) {
    Scenario s(profile("approach.enabled = false") +
               profile("approach.enabled = false\nbody = {radius = 7, mass = 90}", "giant") +
               agent_at({50, 0}) + agent_at({-50, 0}) + agent_at({49, 0}) +
               horde_in(200, {0, 90}, 30));
    put_to_sleep(s);
    s.call(command, fields);
    s.run_ticks(1);
    EXPECT_GT(length(s.body(1).position - Vec2{50, 0}), 0.005) << command << fields;
  }
}

TEST(Sleep, OnlyTheGroundRoundADisturbanceWakes) {
  Scenario s(siege(3000));
  put_to_sleep(s);
  s.call("despawn", R"({"agents": {"area": {"circle": {"center": [15, 0], "radius": 2}}}})");
  s.run_ticks(1);
  EXPECT_EQ(sleepers_in(s, 5, {15, 0}), 0);
  EXPECT_GT(sleepers_in(s), 2000);
  const auto is_in_the_hole = [](const Body& b) { return length(b.position - Vec2{15, 0}) < 2; };
  EXPECT_EQ(count(s.bodies(), is_in_the_hole), 0);
  s.run(5);
  EXPECT_GT(count(s.bodies(), is_in_the_hole), 2);
}

TEST(Sleep, AllWakeWhenTheirTargetMoves) {
  Scenario s(siege(2000));
  put_to_sleep(s);
  s.call("set_target", R"({"id": "p", "position": [0.5, 0]})");
  s.run_ticks(1);
  EXPECT_EQ(sleepers_in(s), 0);
}

TEST(Sleep, OneThatSleepsAtAShutGateKeepsItsFieldAndGoesAsSoonAsItOpens) {
  Scenario s(target_at({}) + agent_at({20, 0}) +
             "[[obstacles]]\nwall.points = [[9, 1], [9, 9], [-9, 9], [-9, -9], [9, -9], [9, -1]]" +
             box_at({9, 0}, {0.5, 2.2}, "id = 'gate'"));
  put_to_sleep(s);
  s.run(5);
  for (int tick = 0; tick < 300; ++tick, s.run_ticks(1)) ASSERT_EQ(sleepers_in(s), 1) << tick;
  s.call("remove_obstacle", R"({"id": "gate"})");
  s.run(3.5);
  EXPECT_LT(length(s.body().position), 4);
}

}  // namespace
}  // namespace hordewire
