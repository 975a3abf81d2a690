// Hordes on levels: round corners, through doors and past each other.

#include <gtest/gtest.h>

#include <map>

#include "tests/support/twin.h"

namespace hordewire {
namespace {

class Flow : public testing::TestWithParam<Twin> {};
INSTANTIATE_TEST_SUITE_P(Twins, Flow, testing::ValuesIn(kTwins), testing::PrintToStringParamName());

TEST_P(Flow, AHordeThatComesRoundTheEndOfAWallGathersOnThePlayersSide) {
  const Twin& t = GetParam();
  Scenario s(t.start() + t.target({-30, 4}) + t.box({-50, -5}, {100, 10}) +
             t.horde(2000, {-20, -40}, 28));
  s.run(90);
  const Bodies bodies = t.bodies(s);
  const auto gathered_at_rest = [](const Body& b) {
    return b.position.y > 0 && length(b.position - Vec2{-30, 4}) < 35 && length(b.velocity) < 0.1;
  };
  EXPECT_GE(count(bodies, gathered_at_rest), 1900);
  EXPECT_LT(mean_speed(bodies), 0.05);
  EXPECT_LT(overlap(bodies, 0.99), 0.1);
}

TEST_P(Flow, AHordeTakesAllOfThreeDoorsWithoutDithering) {
  const Twin& t = GetParam();
  Scenario s(t.start() + t.target({45, 0}) + t.wall({{0, -200}, {0, -13}}, 0.4) +
             t.wall({{0, -11}, {0, -1}}, 0.4) + t.wall({{0, 1}, {0, 11}}, 0.4) +
             t.wall({{0, 13}, {0, 200}}, 0.4) + t.horde(1000, {-25, 0}, 18));
  // An agent is at a door when it is within 4 m of it.
  std::map<uint32_t, std::vector<int>> doors;
  for (; s.seconds() < 55; s.run(0.2)) {
    for (const Body& b : t.bodies(s)) {
      const auto door = static_cast<int>(std::lround(b.position.y / 12));
      if (std::abs(door) > 1 || length(b.position - Vec2{0, 12.0 * door}) > 4) continue;
      if (b.position.x < 0.5 && (doors[b.id].empty() || doors[b.id].back() != door))
        doors[b.id].push_back(door);
    }
  }
  const auto through = [](const Body& b) { return b.position.x > 0; };
  EXPECT_GE(count(t.bodies(s), through), 900);
  for (const int door : {-1, 0, 1}) {
    EXPECT_GE(
        4 * count(t.bodies(s), [&](auto& b) { return through(b) && doors[b.id].back() == door; }),
        count(t.bodies(s), through))
        << door;
  }
  EXPECT_LE(std::ranges::count_if(doors, [](auto& agent) { return agent.second.size() > 2; }), 10);
}

TEST_P(Flow, TwoHordesPassInACorridorInLanes) {
  const Twin& t = GetParam();
  Scenario s(t.start() + t.target({90, 0}, "e") + t.target({-90, 0}, "w") +
             t.box({0, 153}, {20, 300}) + t.box({0, -153}, {20, 300}) +
             t.horde(400, {-30, 0}, 11.3, "target = 'e'") +
             t.horde(400, {30, 0}, 11.3, "target = 'w'"));
  const auto through = [](const Body& b) { return b.position.x * (b.target == "e" ? 1 : -1) > 10; };
  double pairs = 0;
  double alike = 0;
  for (s.run(1); s.seconds() < 75 && count(t.bodies(s), through) < 800; s.run(1)) {
    Bodies inside = t.bodies(s);
    ASSERT_LT(overlap(inside, 0.99), 0.5) << s.seconds();
    std::erase_if(inside, [](const Body& b) { return std::abs(b.position.x) > 10; });
    for (const Body& one : inside) {
      for (const Body& other : inside) {
        const Vec2 way = other.position - one.position;
        if (way.x < 2 || way.x > 6 || std::abs(way.y) > 0.4) continue;
        ++pairs;
        alike += one.target == other.target ? 1 : 0;
      }
    }
  }
  EXPECT_EQ(count(t.bodies(s), through), 800);
  // With no lanes, half of those who are ahead of an agent would be coming its way.
  EXPECT_GT(alike / pairs, 0.7);
}

TEST_P(Flow, TwoHordesPassThoughTheirPlayersStandCloseToThePassage) {
  const Twin& t = GetParam();
  for (const double away : {14, 22}) {
    Scenario s(t.start() + t.target({away, 0}, "e") + t.target({-away, 0}, "w") +
               t.box({0, 101.5}, {6, 200}) + t.box({0, -101.5}, {6, 200}) +
               t.horde(100, {-25, 8}, 6, "target = 'e'") +
               t.horde(100, {25, 8}, 6, "target = 'w'"));
    s.run(120);
    EXPECT_GE(count(t.bodies(s),
                    [](const Body& b) { return b.position.x * (b.target == "e" ? 1 : -1) > 3; }),
              195)
        << away;
    EXPECT_LT(mean_speed(s.bodies()), 0.01) << away;
  }
}

TEST_P(Flow, ThePlayersRoomFillsThroughAnother) {
  const Twin& t = GetParam();
  Scenario s(t.start() + t.target({26, 0}) +
             t.wall({{0, 1}, {0, 8}, {32, 8}, {32, -8}, {0, -8}, {0, -1}}, 0.4) +
             t.wall({{16, 8}, {16, 6}}, 0.4) + t.wall({{16, 4}, {16, -8}}, 0.4) +
             t.horde(500, {-18, 0}, 14));
  s.run(150);
  EXPECT_GE(count(t.bodies(s),
                  [](const Body& b) { return b.position.x > 16 && std::abs(b.position.y) < 8; }),
            260);
}

TEST(Bounded, AQueueAtADoorTakesNoWayRoundThatLeavesTheBounds) {
  Scenario s("bounds = {min = [-30, -10], max = [30, 10]}" + target_at({20, 0}) +
             wall_from({0, -12}, {0, -0.8}) + wall_from({0, 0.8}, {0, 12}) +
             horde_in(200, {-15, 0}, 8));
  for (; s.seconds() < 60; s.run(1))
    ASSERT_EQ(count(s.bodies(), [](const Body& b) { return std::abs(b.position.y) > 12; }), 0);
  EXPECT_EQ(count(s.bodies(), [](const Body& b) { return b.position.x > 0; }), 200);
}

TEST_P(Flow, ThoseInARoomMakeWayForTheQueueAtItsDoorAndThenRest) {
  const Twin& t = GetParam();
  Scenario s(t.start() + t.target({6, 0}) +
             t.wall({{0, 1.5}, {0, 15}, {30, 15}, {30, -15}, {0, -15}, {0, -1.5}}, 0.4) +
             t.horde(1000, {-25, 0}, 18));
  s.run(120);
  EXPECT_GE(count(t.bodies(s),
                  [](const Body& b) { return b.position.x > 0 && std::abs(b.position.y) < 15; }),
            700);
  EXPECT_LT(s.run_until(240, [&] { return mean_speed(s.bodies()) < 0.001; }), 240);
  EXPECT_LT(overlap(s.bodies(), 0.99), 0.1);
}

TEST_P(Flow, ARoomOffAPackedStreetFillsThroughASlitWithNoCrush) {
  const Twin& t = GetParam();
  std::string scene =
      t.start() + t.target({5, 0}) +
      t.wall({{0.9, 3.2}, {80, 3.2}, {80, -3.2}, {-80, -3.2}, {-80, 3.2}, {-0.9, 3.2}}, 0.4) +
      t.wall({{-8, 3.2}, {-8, 20}, {8, 20}, {8, 3.2}}, 0.4);
  for (int x = -75; x <= 75; x += 5) scene += t.horde(28, {1.0 * x, 0}, 2.5);
  Scenario s(scene);
  s.run(20);
  for (; s.seconds() < 120; s.run(5)) ASSERT_LT(overlap(s.bodies(), 0.9), 0.2) << s.seconds();
  EXPECT_GT(count(t.bodies(s), [](const Body& b) { return b.position.y > 3.2; }), 100);
}

TEST_P(Flow, ARoomFillsThoughItsDoorLiesInThePlayersBand) {
  const Twin& t = GetParam();
  Scenario s(t.start() + t.target({3.5, 0}) +
             t.wall({{0, 1.2}, {0, 12}, {24, 12}, {24, -12}, {0, -12}, {0, -1.2}}, 0.4) +
             t.horde(400, {-12, 0}, 10));
  s.run(100);
  EXPECT_GE(count(t.bodies(s),
                  [](const Body& b) { return b.position.x > 0 && std::abs(b.position.y) < 12; }),
            240);
}

TEST_P(Flow, AgentsGoRoundAPlayerWhoStandsInADoorway) {
  const Twin& t = GetParam();
  for (const size_t agents : {8, 1}) {
    Scenario s(t.start({{.reach = 1}}) + t.target({}, "tank") + t.target({10, 0}) +
               t.box({0, 3.35}, {0.4, 5.3}) + t.box({0, -6.35}, {0.4, 11.3}) +
               t.wall({{-25, -12}, {25, -12}, {25, 12}, {-25, 12}, {-25, -12}}, 0.2) +
               t.horde(agents, {-10, 0}, 2, "target = 'p'"));
    s.run(30);
    EXPECT_EQ(count(t.bodies(s), [](const Body& b) { return b.position.x > 2; }), agents);
  }
}

TEST_P(Flow, AQueueInANarrowCorridorStandsStillWithoutOverlap) {
  const Twin& t = GetParam();
  Scenario s(t.start() + t.target({}) + t.wall({{-8, 0.7}, {1, 0.7}, {1, -0.7}, {-8, -0.7}}, 0.2) +
             t.horde(16, {-14, 0}, 3));
  double walked = 0;
  for (s.run(30); s.seconds() < 60; s.run_ticks(1)) {
    ASSERT_LE(overlap(s.bodies(), 1), 0.1) << s.seconds();
    walked += mean_speed(t.bodies(s)) / t.tick_hz;
  }
  EXPECT_LT(walked, 0.15);
}

TEST_P(Flow, AFastAgentBrakesForADoor) {
  const Twin& t = GetParam();
  Scenario s(t.start({{.speed = 12, .acceleration = 4}}) + t.target({-25, 5}) +
             t.wall({{-30, -10}, {30, -10}, {30, 10}, {-30, 10}, {-30, -10}}, 0.2) +
             t.wall({{-30, 0}, {10, 0}}, 0.2) + t.wall({{11.6, 0}, {30, 0}}, 0.2) +
             t.agent({-25, -1}));
  int crossings = 0;
  for (bool past = false; s.seconds() < 15 && t.body(s).position.y <= 0.3; s.run_ticks(1))
    crossings += std::exchange(past, t.body(s).position.x > 10.8) != past ? 1 : 0;
  EXPECT_GT(t.body(s).position.y, 0.3);
  EXPECT_LE(crossings, 3);
}

TEST_P(Flow, AGroupTakesAPatrolsCornerAsAGroup) {
  const Twin& t = GetParam();
  Scenario s(t.start() + t.horde(300, {}, 12,
                                 fmt::format("patrol = {{points = [{}, {}], speed = {}}}",
                                             t.point({40, 0}), t.point({40, 40}), 4 * t.size)));
  for (; s.seconds() < 35; s.run(1)) {
    const Bodies bodies = t.bodies(s);
    const Vec2 centre{mean(bodies, [](const Body& b) { return b.position.x; }),
                      mean(bodies, [](const Body& b) { return b.position.y; })};
    ASSERT_GE(count(bodies, [&](auto& b) { return length(b.position - centre) < 15; }), 290);
  }
  EXPECT_GE(count(t.bodies(s), [](auto& b) { return length(b.position - Vec2{40, 40}) < 15; }),
            270);
  EXPECT_LT(mean_speed(s.bodies()), 0.05);
}

TEST_P(Flow, AGroupStaysTogetherLapAfterLap) {
  const Twin& t = GetParam();
  Scenario s(t.start() +
             t.horde(40, {}, 4,
                     fmt::format("patrol = {{points = [{}, {}, {}, {}], speed = {}, loop = true}}",
                                 t.point({20, 0}), t.point({20, 20}), t.point({0, 20}), t.point({}),
                                 3 * t.size)));
  s.run(300);
  const Bodies bodies = t.bodies(s);
  for (const Body& one : bodies)
    EXPECT_EQ(count(bodies, [&](auto& b) { return length(b.position - one.position) < 13; }), 40);
}

}  // namespace
}  // namespace hordewire
