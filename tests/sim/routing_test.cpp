#include <gtest/gtest.h>

#include "tests/support/files.h"
#include "tests/support/scenario.h"

namespace hordewire {
namespace {

double time_to_reach(Scenario& s, double limit, uint32_t id = 1) {
  return s.run_until(limit, [&] { return length(s.body(id).position - s.target()) < 1.5; });
}

std::string pen(Vec2 centre, double half) {
  return fmt::format(
      "\n[[obstacles]]\nid = 'pen'\nwall.points = [[{0}, {1}], [{2}, {1}], [{2}, {3}], [{0}, {3}], "
      "[{0}, {1}]]\n",
      centre.x - half, centre.y - half, centre.x + half, centre.y + half);
}

TEST(Routing, AnAgentBacksOutOfAUWhoseTargetIsExactlyBehindIt) {
  Scenario s("[[obstacles]]\nwall.points = [[-6, 2], [0, 2], [0, -2], [-6, -2]]" +
             target_at({6, 0}) + agent_at({-1, 0}));
  const double shortest_m = length({5, 2}) + 1.3 + 6 + length({6, 2.45}) - 1.5;
  EXPECT_LT(time_to_reach(s, 30), 1.5 * shortest_m / 4);
}

TEST(Routing, WindingAndFirstCornerChangeNoTrajectory) {
  const auto play = [](std::string_view points) {
    Scenario s(fmt::format("[[obstacles]]\npolygon.points = [{}]", points) + target_at({14, 1}) +
               horde_in(60, {-6, 0}, 9));
    s.run(12);
    std::vector<Vec2> positions;
    for (const Body& body : s.bodies()) positions.push_back(body.position);
    EXPECT_EQ(count(s.bodies(), [](const Body& b) { return b.position.x > 8; }), 60);
    return positions;
  };
  EXPECT_EQ(play("[0, -5], [7, -4], [6, 5], [0, 5], [4, 0]"),
            play("[6, 5], [7, -4], [0, -5], [4, 0], [0, 5]"));
}

TEST(Routing, AgentsGoRoundEveryShapeAndNeverEnterIt) {
  for (const char* shape : {"box = {size = [4, 12], angle_deg = 30}", "circle.radius = 5",
                            "polygon.points = [[-4, -6], [3, -6], [3, 6], [-4, 6], [1, 0]]",
                            "wall = {points = [[-3, -6], [1, 0], [-3, 6]], thickness = 1.5}",
                            "wall = {points = [[0, -6], [0, 6]], thickness = 0}"}) {
    Scenario s(fmt::format("[[obstacles]]\n{}", shape) + target_at({14, 0}) +
               horde_in(80, {-14, 0}, 5));
    const auto inside = [&](const Body& b) { return !s.world().level().fits(b.position, 0.3); };
    for (; s.seconds() < 20; s.run_ticks(1)) ASSERT_EQ(count(s.bodies(), inside), 0) << shape;
    EXPECT_EQ(count(s.bodies(), [&](const Body& b) { return length(b.position - s.target()) < 8; }),
              80)
        << shape;
  }
}

TEST(Routing, WhatDoesNotBlockMovementIsWalkedThrough) {
  Scenario s(box_at({}, {4, 40}, "blocks_movement = false") + target_at({10, 0}) +
             agent_at({-10, 0}));
  EXPECT_LT(time_to_reach(s, 20), 6);
}

TEST(Routing, TheNearestTargetIsTheNearestByRoute) {
  Scenario s(wall_from({0, -40}, {0, 40}) + target_at({2, 0}, "behind") +
             target_at({-20, 0}, "open") + agent_at({-2, 0}) +
             agent_at({-2, 1}, "target = 'behind'"));
  s.run(30);
  EXPECT_EQ(s.body(1).target, "open");
  EXPECT_LT(length(s.body(1).position - s.target("open")), 1.5);
  EXPECT_LT(length(s.body(2).position - s.target("behind")), 1.5);
}

TEST(Routing, ASwayingTargetSentOftenIsReachedAsSoon) {
  const auto time_with = [](uint64_t ticks_between) {
    Scenario s("tick_hz = 60" + wall_from({0, -20}, {0, 20}) + target_at({5, 0}) +
               agent_at({-5, 0}));
    while (length(s.body().position - s.target()) > 2 && s.seconds() < 60) {
      if (s.world().tick() % ticks_between == 0) {
        s.call("set_target", fmt::format(R"({{"id": "p", "position": [5, {}]}})",
                                         direction_at(s.seconds() / 1.3).y / 2));
      }
      s.run_ticks(1);
    }
    return s.seconds();
  };
  EXPECT_LT(time_with(30), 14);
  EXPECT_LE(time_with(1), 1.1 * time_with(30));
}

TEST(Routing, ALargeBodyTakesTheWideGapOrRestsAsUnreachable) {
  // A pen whose east side has a gap of 1.2 m at y = 0 and one of 3 m at y = 12.
  const std::string level =
      "[[obstacles]]\nwall.points = [[0, 13.55], [0, 20], [-20, 20], [-20, -20], [0, -20], [0, "
      "-0.65]]" +
      wall_from({0, 0.65}, {0, 10.45}) + profile("body.radius = 1", "large") + target_at({8, 0}) +
      agent_at({-3, 2}) + agent_at({-8, 0}, "profile = 'large'");
  Scenario open(level);
  std::array<double, 2> crossed_at{};
  for (; open.seconds() < 15; open.run_ticks(1)) {
    for (const Body& b : open.bodies())
      crossed_at[b.id - 1] = b.position.x < 0 ? b.position.y : crossed_at[b.id - 1];
  }
  EXPECT_NEAR(crossed_at[0], 0, 0.6);
  EXPECT_NEAR(crossed_at[1], 12, 1);
  EXPECT_GT(open.body(2).position.x, 4);

  Scenario shut(level + box_at({0, 12}, {0.2, 3}));
  shut.run(15);
  EXPECT_EQ(shut.body(1).state, AgentState::kSurrounding);
  EXPECT_EQ(shut.body(2).state, AgentState::kUnreachable);
  EXPECT_LT(length(shut.body(2).velocity), 0.05);
  EXPECT_GT(shut.body(2).position.x, -2);
}

TEST(Routing, AGapIsTakenWhereverItLiesIfTheBodyFits) {
  for (uint64_t seed = 0; seed < 60; ++seed) {
    const Vec2 middle{10 * noise(seed, 0, 0), 10 * noise(seed, 0, 1)};
    const Vec2 axis = direction_at(noise(seed, 0, 2));
    for (const double gap : {0.9, 0.75}) {
      std::string points;
      const double post = gap / 2 + 0.05;
      for (const Vec2 corner : {Vec2{0, post}, {0, 6}, {-8, 6}, {-8, -6}, {0, -6}, {0, -post}}) {
        const Vec2 at = middle + rotate(corner, axis);
        points += fmt::format("[{}, {}],", at.x, at.y);
      }
      Scenario s(fmt::format("[[obstacles]]\nwall.points = [{}]", points) +
                 target_at(middle + rotate({4, 5}, axis)) +
                 agent_at(middle + rotate({-4, 4}, axis)));
      EXPECT_EQ(time_to_reach(s, 8) < 8, gap > 0.8) << "seed " << seed << ", gap " << gap;
    }
  }
}

TEST(Routing, UnreachableAgentsSetOffWhenTheWayOpens) {
  Scenario s(pen({}, 5) + target_at({}) + box_at({-15, 0}, {1, 12}) + horde_in(30, {-25, 0}, 4));
  s.run(20);
  EXPECT_EQ(count(s.bodies(), [](const Body& b) { return b.state == AgentState::kUnreachable; }),
            30);
  EXPECT_LT(mean_speed(s.bodies()), 0.05);
  s.call("remove_obstacle", R"({"id": "pen"})");
  s.run(15);
  EXPECT_EQ(count(s.bodies(), [](const Body& b) { return length(b.position) < 5; }), 30);
}

TEST(Routing, AgentsUnderANewBoxLeaveItThroughNoOtherWall) {
  Scenario s(wall_from({-30, 2.2}, {30, 2.2}) + horde_in(20, {}, 1.9));
  s.call("set_obstacle", R"({"id": "crate", "box": {"size": [4, 4]}})");
  s.run(1);
  for (const Body& b : s.bodies()) {
    EXPECT_GT(std::max(std::abs(b.position.x), std::abs(b.position.y)), 2.2);
    EXPECT_LT(b.position.y, 2.2);
    EXPECT_LT(length(b.position), 6);
  }
}

TEST(Routing, SeamsBetweenBoxesDoNotSlowASlide) {
  const auto slide_along = [](const std::string& wall) {
    Scenario s(profile("routing.enabled = false") + wall + target_at({400, -200}) +
               agent_at({0, 0.5}));
    return s.run_until(60, [&] { return s.body().position.x > 95; });
  };
  std::string boxes;
  for (int i = 0; i < 100; ++i) boxes += box_at({i + 0.5, -0.5}, {1, 1});
  const double smooth = slide_along(box_at({50, -0.5}, {100, 1}));
  EXPECT_LT(smooth, 40);
  EXPECT_NEAR(slide_along(boxes), smooth, 0.02 * smooth);
}

TEST(Routing, TheFirstIntoASmallRoomMakeWayForTheRest) {
  Scenario s(
      "[[obstacles]]\nwall = {points = [[4, 1], [4, 4], [-4, 4], [-4, -4], [4, -4], [4, -1]], "
      "thickness = 1}" +
      target_at({0, -1}) + horde_in(36, {12, 12}, 5));
  s.run(60);
  EXPECT_GE(count(s.bodies(),
                  [](const Body& b) { return b.position.x < 3.5 && std::abs(b.position.y) < 4; }),
            33);
  EXPECT_LT(mean_speed(s.bodies()), 0.05);
}

TEST(Routing, AHordeThatComesThroughADoorWrapsRoundItsTarget) {
  Scenario s(wall_from({8, 1}, {8, 90}) + wall_from({8, -1}, {8, -90}) + target_at({}) +
             horde_in(400, {25, 20}, 13));
  s.run(120);
  // The disc out to the door has room for about 270.
  EXPECT_GE(count(s.bodies(), [](const Body& b) { return b.position.x < 8; }), 200);
  EXPECT_GE(count(s.bodies(), [](const Body& b) { return b.position.x < 0; }), 80);
  EXPECT_LT(mean_speed(s.bodies()), 0.05);
}

TEST(Routing, InANarrowAisleAnAgentStillReachesTheFirstRing) {
  for (int i = 0; i < 24; ++i) {
    const Vec2 axis = direction_at(i / 24.0);
    const Vec2 side = left_of(axis) * 0.55;
    Scenario s(wall_from(side - axis * 12, side + axis * 12) +
               wall_from(side * -1 - axis * 12, side * -1 + axis * 12) + target_at({}) +
               agent_at(axis * 10));
    s.run(6);
    EXPECT_NEAR(length(s.body().position), 1.1, 0.1) << i;
  }
}

TEST(Routing, TightBendsAreTakenWhereverTheyLie) {
  const TempDir dir;
  const std::string maze =
      dir.write("maze.map",
                "type octile\nheight 7\nwidth 9\nmap\n...@.....\n@@.@.@@@.\n...@...@.\n"
                ".@@@@@.@.\n.....@.@.\n@@.@.@.@.\n...@...@.\n");
  for (const double radius : {0.25, 0.4, 0.5, 0.7, 1.0}) {
    for (const double spare : {0.1, 0.15, 0.25, 0.4, 0.6}) {
      const double tile = 2 * radius + spare;
      if (tile < 0.75) continue;
      Scenario s(fmt::format("level = {{file = '{}', meters_per_tile = {}}}", maze, tile) +
                 profile(fmt::format("body.radius = {}", radius)) +
                 target_at(Vec2{8.5, 6.5} * tile) + agent_at(Vec2{0.5, 0.5} * tile));
      const auto arrived = [&] {
        return s.body().position.x > 8 * tile && s.body().position.y > 2 * tile;
      };
      EXPECT_LT(s.run_until(60, arrived), 60) << "radius " << radius << ", tile " << tile;
    }
  }
}

TEST(Routing, AGapThatIsOnlyJustTooNarrowIsPassedOverForADoor) {
  for (const double radius : {0.4, 0.55, 1.0}) {
    for (const double share : {0.85, 0.91, 0.96, 0.995}) {
      const double post = radius * share;
      Scenario s(profile(fmt::format("body.radius = {}", radius)) +
                 box_at({0, -post - 10}, {1, 20}) + box_at({0, post + 3}, {1, 6}) +
                 target_at({8, 0}) + agent_at({-8, 0}));
      EXPECT_LT(s.run_until(15, [&] { return s.body().position.x > 4; }), 15)
          << radius << " " << share;
    }
  }
}

TEST(Routing, NobodyIsLeftWedgedBetweenANewBoxAndAWall) {
  for (const double slit : {0.1, 0.3, 0.5, 0.7}) {
    Scenario s(box_at({0, 3 + slit}, {60, 2}) + horde_in(20, {0, 0.5}, 2) +
               agent_at({0, 2 + slit / 2}));
    s.call("set_obstacle", R"({"id": "crate", "box": {"size": [4, 4]}})");
    s.call("spawn", fmt::format(R"({{"positions": [[1, {}]]}})", 2 + slit / 2));
    s.run(1);
    EXPECT_EQ(count(s.bodies(),
                    [&](const Body& b) {
                      return s.world().level().fits(b.position, 0.39) && b.position.y < 3;
                    }),
              22)
        << slit;
  }
}

TEST(Routing, AgentsGoRoundToWhereAShutInTargetIsNearest) {
  Scenario s("[[obstacles]]\nwall.points = [[-26, 4], [-20, 4], [-20, -4], [-26, -4]]" +
             pen({}, 3) + target_at({}) + horde_in(5, {-23, 0}, 2));
  s.run(25);
  EXPECT_EQ(count(s.bodies(),
                  [](const Body& b) {
                    return b.state == AgentState::kUnreachable && length(b.position) < 6;
                  }),
            5);
  EXPECT_LT(mean_speed(s.bodies()), 0.05);
}

TEST(Routing, AnOpenFieldCostsNothing) {
  Scenario s(box_at({500, 500}, {4, 4}) + target_at({}) + horde_in(200, {}, 30));
  for (; s.seconds() < 2; s.run_ticks(1)) ASSERT_EQ(s.world().pipeline().flow_fields().work(), 0);
}

}  // namespace
}  // namespace hordewire
