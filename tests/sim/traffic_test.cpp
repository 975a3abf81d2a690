// What a jam costs, what it shows of itself, and that it is as repeatable as all else.

#include <gtest/gtest.h>

#include "tests/support/twin.h"
#include "tests/support/workloads.h"

namespace hordewire {
namespace {

const Twin& kPlain = kTwins[0];

/// A queue at the one door of a room whose player stands just inside.
std::string plugged_door(size_t agents) {
  return kPlain.target({6, 0}) +
         kPlain.wall({{0, 1.5}, {0, 12}, {24, 12}, {24, -12}, {0, -12}, {0, -1.5}}, 0.4) +
         kPlain.horde(agents, {-12, 0}, 10);
}

TEST(Traffic, OnlyThoseAtTheBandAreSurroundingAndTheRestQueue) {
  Scenario s(siege(400));
  s.run(20);
  // The band ends 4.1 m from the player's centre, and `arrival_distance` is 1.5 m.
  for (const Body& b : s.bodies()) {
    if (std::abs(length(b.position) - 5.6) < 0.01) continue;
    EXPECT_EQ(b.state, length(b.position) < 5.6 ? AgentState::kSurrounding : AgentState::kQueuing)
        << b.id;
  }
  const size_t queuing =
      count(s.bodies(), [](const Body& b) { return b.state == AgentState::kQueuing; });
  EXPECT_GT(queuing, 200);
  EXPECT_EQ(
      s.call("list_agents", R"({"agents": {"states": ["queuing"]}})").list_agents().agents_size(),
      queuing);
}

TEST(Traffic, ExplainGivesTheDetourTheCostOfTheGroundAndTheRightOfWay) {
  Scenario s(plugged_door(400));
  EXPECT_EQ(s.explain().detour(), v1::DETOUR_NONE);
  EXPECT_EQ(s.explain().ground_cost(), 1);
  std::map<v1::Detour, int> detours;
  double dearest = 0;
  for (s.run(5); s.seconds() < 60; s.run(5)) {
    for (uint32_t id = 1; id <= 400; id += 3) {
      const v1::ExplainResult found = s.explain(id);
      ++detours[found.detour()];
      dearest = std::max(dearest, found.ground_cost());
      EXPECT_TRUE(found.detour() == v1::DETOUR_NONE || found.has_route_point());
      detours[v1::DETOUR_MAKING_WAY] -=
          found.detour() == v1::DETOUR_MAKING_WAY && found.right_of_way() == 0;
    }
  }
  EXPECT_GT(detours[v1::DETOUR_ROUND_CROWD], 10);
  EXPECT_GT(detours[v1::DETOUR_MAKING_WAY], 10);
  EXPECT_EQ(dearest, 8);
}

TEST(Traffic, SurveysShareTheRoutingBudget) {
  // A step may finish the page or two that it has begun.
  constexpr int64_t kSlack = 40'000;
  Scenario s(Town{.agents = 8000, .assigned = true, .targets = 12}.scene());
  int surveying = 0;
  for (; s.seconds() < 10; s.run_ticks(1)) {
    ASSERT_LE(s.world().pipeline().flow_fields().work(), FlowFieldCache::kBudgetCells + kSlack);
    surveying += s.world().pipeline().traffic().is_surveying() ? 1 : 0;
  }
  EXPECT_GT(surveying, 10);
}

TEST(Traffic, ACrowdAtRestFloodsNothing) {
  Scenario s(plugged_door(400));
  s.run(200);
  const Bodies before = s.bodies();
  const uint64_t surveys = s.world().pipeline().traffic().surveys();
  EXPECT_GT(surveys, 20);
  s.run(20);
  EXPECT_EQ(s.world().pipeline().traffic().surveys(), surveys);
  for (const Body& b : s.bodies())
    EXPECT_LT(length(b.position - before[b.id - 1].position), 0.001) << b.id;
}

TEST(Traffic, ALaneClosesInTimeThoughItsJamHasStoppedChangingOverALongRun) {
  Scenario s(plugged_door(320));
  s.run(150);
  const CrowdFields* jam = s.world().pipeline().traffic().fields({FlowFieldKey::size_of(0.4)});
  ASSERT_NE(jam, nullptr);
  EXPECT_TRUE(jam->lanes.pages.empty());
}

TEST(Traffic, ALoneAgentAndAnOpenPlainAreNeverSurveyed) {
  for (const std::string& toml : {plugged_door(1), siege(500)}) {
    Scenario s(toml);
    s.run(20);
    EXPECT_EQ(s.world().pipeline().traffic().surveys(), 0);
  }
}

TEST(Traffic, AJamTakesADoorThatOpensBesideIt) {
  Scenario s(kPlain.target({30, 0}) + kPlain.wall({{0, -200}, {0, -0.6}}, 0.2) +
             kPlain.wall({{0, 0.6}, {0, 10}}, 0.2) + kPlain.box({0, 13}, {0.2, 6}, "id = 'gate'") +
             kPlain.wall({{0, 16}, {0, 200}}, 0.2) + kPlain.horde(400, {-14, 0}, 11));
  const auto through = [](const Body& b) { return b.position.x > 0; };
  s.run(20);
  EXPECT_LT(count(s.bodies(), through), 100);
  s.call("remove_obstacle", R"({"id": "gate"})");
  s.run(30);
  EXPECT_EQ(count(s.bodies(), through), 400);
}

}  // namespace
}  // namespace hordewire
