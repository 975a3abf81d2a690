// Neither thick clutter nor anything that has come and gone makes a room dearer for good.

#include <fmt/ranges.h>
#include <gtest/gtest.h>

#include "tests/support/scenario.h"

namespace hordewire {
namespace {

std::string round_pillar(Vec2 centre, double radius, int points) {
  std::vector<std::string> corners;
  for (int i = 0; i < points; ++i) {
    const Vec2 at = centre + direction_at((i + 0.3) / points) * radius;
    corners.push_back(fmt::format("[{}, {}]", at.x, at.y));
  }
  return fmt::format("\n[[obstacles]]\npolygon.points = [{}]\n", fmt::join(corners, ","));
}

// In cubic time, this would outlast the limit for a test many times over.
TEST(Clutter, AgentsGoRoundAHeapOfRubbleThatKeepsShifting) {
  std::string toml = target_at({10, 0}) + horde_in(10, {-10, 0}, 2);
  for (int i = 0; i < 1600; ++i) {
    toml += box_at({6 * noise(1, i, 0) - 3, 6 * noise(1, i, 1) - 3}, {0.3, 0.3},
                   fmt::format("id = 'r{}'", i));
  }
  Scenario s(toml);
  int passes = 0;
  for (int tick = 0; tick < 300; ++tick, s.run_ticks(1)) {
    s.call("set_obstacle",
           fmt::format(R"({{"id": "r0", "box": {{"center": [{}, 0], "size": [0.3, 0.3]}}}})",
                       tick % 20 * 0.05));
    passes += s.world().pipeline().flow_fields().work() > 0 ? 1 : 0;
  }
  EXPECT_LT(passes, 60) << "the heap's cost is made up for by steps that search nothing";
  EXPECT_EQ(count(s.bodies(), [](const Body& b) { return b.position.x > 5; }), 10);
}

TEST(Clutter, ATightGapBesideAFinelyDrawnPillarRoutes) {
  for (const double shift : {0.0, 0.13, 0.37, 0.61}) {
    Scenario s(target_at({8, 0}) + agent_at({-8, 0}) + round_pillar({shift, shift}, 1.5, 1024) +
               wall_from({shift, shift}, {shift, -40}) +
               box_at({shift, shift + 1.5 + 0.9 + 20}, {6, 40}));
    s.run(8);
    EXPECT_GT(s.body().position.x, 5) << shift;
  }
}

TEST(Clutter, GridsOfSizesThatNoProfileHasAnyMoreAreFreed) {
  Scenario s(target_at({8, 0}) + horde_in(5, {-8, 0}, 2) + box_at({}, {1, 60}) +
             profile("movement.max_speed = 0.1"));
  for (int i = 1; i <= 20; ++i, s.run(0.5)) {
    s.call("set_profile",
           fmt::format(R"({{"name": "default", "profile": {{"body": {{"radius": {}}}}}}})",
                       0.05 * i + 0.01));
  }
  EXPECT_GT(s.world().pipeline().flow_fields().grid_count(), 1);
  s.run(10);
  EXPECT_EQ(s.world().pipeline().flow_fields().grid_count(), 1);
}

TEST(Clutter, ASpeedScaleThatHasEndedWidensNoSearch) {
  Scenario s(target_at({900, 0}) + agent_at({}));
  s.run(1);
  const double usual = s.world().pipeline().speed_bound();
  s.call("update_agents", R"({"agents": {"all": true}, "speed_scale": 10})");
  s.run(3);
  EXPECT_GT(s.world().pipeline().speed_bound(), length(s.body().velocity));
  s.call("update_agents", R"({"agents": {"all": true}, "speed_scale": 1})");
  s.run(3);
  EXPECT_EQ(s.world().pipeline().speed_bound(), usual);
}

}  // namespace
}  // namespace hordewire
