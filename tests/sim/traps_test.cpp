// Nobody is left where it cannot get out, or put where it should not be.

#include <gtest/gtest.h>

#include "tests/support/twin.h"

namespace hordewire {
namespace {

class Traps : public testing::TestWithParam<Twin> {};
INSTANTIATE_TEST_SUITE_P(Twins, Traps, testing::ValuesIn(kTwins),
                         testing::PrintToStringParamName());

size_t unreachable_in(const Scenario& s) {
  return count(s.bodies(), [](const Body& b) { return b.state == AgentState::kUnreachable; });
}

TEST_P(Traps, AStackInACornerAllLeaves) {
  const Twin& t = GetParam();
  for (const auto& [side, spot] :
       {std::pair(Vec2{0, 20}, Vec2{0.5, 0.5}), {{20, 12}, {1.7, 0.46}}}) {
    Scenario s(t.start() + t.target({30, side.x > 0 ? 9.0 : 30.0}) +
               t.wall({side, {0, 0}, {20, 0}}, 0.1) + t.horde(20, spot, 0));
    s.run(30);
    EXPECT_EQ(count(t.bodies(s), [](const Body& b) { return length(b.position) > 25; }), 20);
  }
}

TEST_P(Traps, ACrusherPressesNobodyThroughAWall) {
  const Twin& t = GetParam();
  for (const auto& [stride, thickness] : {std::pair(0.1, 1.0), {0.03, 0.1}, {0.37, 0.0}}) {
    const double x = 10 + thickness / 2;
    const double y = 4 + thickness / 2;
    Scenario s(t.start() + t.wall({{-x, -y}, {x, -y}, {x, y}, {-x, y}, {-x, -y}}, thickness) +
               t.agent({9, -2}) + t.agent({9, 0}) + t.agent({9, 2}) + t.agent({9.5, 3.5}));
    for (int tick = 0; tick < 120; ++tick) {
      s.call("set_obstacle",
             fmt::format(R"({{"id": "block", "box": {{"center": {}, "size": [{}, {}],
                             "angle_deg": {}}}}})",
                         t.point({std::min(7 + stride * tick, 9.0), 0}), 2 * t.size, 8 * t.size,
                         360 * t.turns));
      s.run_ticks(1);
      for (const Body& b : t.bodies(s))
        ASSERT_TRUE(std::abs(b.position.x) < 10 && std::abs(b.position.y) < 4)
            << tick << " " << stride;
    }
    for (const Body& b : t.bodies(s)) EXPECT_LT(b.position.x, 7.7) << stride;
  }
}

TEST_P(Traps, WanderersStayInsideTheBounds) {
  const Twin& t = GetParam();
  const Rect bounds = Rect::around(t.shift, 10 * t.size);
  for (const auto& [speed, acceleration] : {std::pair(1.0, 40.0), {4.0, 2.0}}) {
    Scenario s(fmt::format("bounds = {{min = [{}, {}], max = [{}, {}]}}\n", bounds.min.x,
                           bounds.min.y, bounds.max.x, bounds.max.y) +
               t.start({{.acceleration = acceleration,
                         .more = fmt::format("idle = {{action = 'wander', speed = {}}}", speed)}}) +
               t.horde(40, {}, 6));
    for (; s.seconds() < 120; s.run(0.2))
      ASSERT_EQ(count(s.bodies(), [&](auto& b) { return bounds.grown(0.5).contains(b.position); }),
                40);
    EXPECT_GT(mean_speed(s.bodies()), 0.4 * std::min(speed, acceleration));
  }
}

TEST_P(Traps, ARingRoundATargetLeavesASealedRoomEmpty) {
  const Twin& t = GetParam();
  Scenario s(t.start() + t.target({}) + t.wall({{8, -6}, {18, -6}, {18, 6}, {8, 6}, {8, -6}}, 0.2) +
             t.ring(100, 10, 16));
  s.run(20);
  EXPECT_EQ(s.bodies().size(), 100);
  EXPECT_EQ(unreachable_in(s), 0);
}

TEST_P(Traps, ARingRoundATargetUsesGroundWithALongWayRoundAndNoneWithNoWay) {
  const Twin& t = GetParam();
  const auto wave = [&](Scenario& s) {
    return s
        .call("spawn", fmt::format(R"({{"count": 200, "area": {{"ring": {{"around_target": "p",
                                       "inner_radius": {}, "outer_radius": {}}}}}}})",
                                   10 * t.size, 16 * t.size))
        .spawn()
        .shortfall();
  };
  Scenario open(t.start() + t.target({}) + t.wall({{3, -150}, {3, 150}}, 0.2));
  EXPECT_EQ(wave(open), 0);
  EXPECT_GT(count(t.bodies(open), [](const Body& b) { return b.position.x > 3; }), 70);

  Scenario shut(t.start() + t.target({}) +
                t.wall({{3, 1}, {3, 3}, {-3, 3}, {-3, -3}, {3, -3}, {3, -1}}, 0.2) +
                t.box({3, 0}, {0.2, 2}, "id = 'door'"));
  EXPECT_EQ(wave(shut), 200);
  shut.call("remove_obstacle", R"({"id": "door"})");
  EXPECT_EQ(wave(shut), 0);
  shut.call("set_profile", R"({"name": "default", "profile": {"body": {"radius": 2}}})");
  EXPECT_EQ(wave(shut), 0) << "too large for the door, they wait outside";
}

TEST_P(Traps, AnAgentThatMustPerceiveTurnsFromASealedTargetToAnOpenOne) {
  const Twin& t = GetParam();
  for (const char* senses : {"out_of_sight = {enabled = true, sight_distance = 30}",
                             "line_of_sight = {enabled = true, max_distance = 30}"}) {
    Scenario s(t.start({{.more = senses}}) + t.target({4, 0}, "sealed") +
               t.target({-12, 0}, "open") +
               t.wall({{2, -2}, {6, -2}, {6, 2}, {2, 2}, {2, -2}}, 0.2) + "blocks_sight = false" +
               t.agent({-1, 0}));
    s.run(20);
    EXPECT_LT(length(t.body(s).position - Vec2{-12, 0}), 2) << senses;
  }
}

}  // namespace
}  // namespace hordewire
