// Agents at rest make way, ranged agents find their shot, and a party is shared out.

#include <gtest/gtest.h>

#include <set>

#include "tests/support/twin.h"

namespace hordewire {
namespace {

class MakeWay : public testing::TestWithParam<Twin> {};
INSTANTIATE_TEST_SUITE_P(Twins, MakeWay, testing::ValuesIn(kTwins),
                         testing::PrintToStringParamName());

Kind brawler() { return {.reach = 1}; }

Kind archer(std::string name = "archer") {
  return {.name = std::move(name), .standoff = 8, .width = 2, .reach = 11};
}

/// The agents that have landed a strike since the last look at the events.
std::set<uint32_t> strikers(Scenario& s) {
  std::set<uint32_t> ids;
  for (const v1::Event& event : s.simulation().take_changes().events) {
    if (event.has_strike_landed()) ids.insert(event.strike_landed().agent());
  }
  return ids;
}

TEST_P(MakeWay, MeleePassThroughAnArcOfArchers) {
  const Twin& t = GetParam();
  Scenario s(t.start({brawler(), {.name = "archer", .standoff = 6, .width = 2}}) + t.target({}) +
             t.horde(30, {-20, 0}, 7, "profile = 'archer'") + t.horde(10, {-60, 0}, 3));
  s.run(60);
  for (const Body& b : t.bodies(s))
    EXPECT_NEAR(length(b.position), b.id > 30 ? 2.25 : 7.9, b.id > 30 ? 2.25 : 1.5) << b.id;
  EXPECT_GE(strikers(s).size(), 5);
  EXPECT_LT(mean_speed(s.bodies()), 0.01);
}

TEST_P(MakeWay, ArchersWorkTheirWayThroughADeepPack) {
  const Twin& t = GetParam();
  const Kind boss{"boss", 1.5, 40, 2.4, 8, 1.2, 0, 2};
  const Kind runner{.name = "runner", .radius = 0.3, .mass = 0.6, .speed = 6};
  Scenario s(t.start({brawler(), archer(), boss, runner}) + t.target({}) + t.ring(1500, 15, 35) +
             t.ring(3, 45, 50, "profile = 'boss'") + t.ring(40, 35, 40, "profile = 'archer'") +
             t.ring(100, 60, 65, "profile = 'runner'"));
  s.run(60);
  const std::set<uint32_t> struck = strikers(s);
  EXPECT_GE(count(t.bodies(s),
                  [&](const Body& b) {
                    return b.profile == "archer" && struck.contains(b.id) &&
                           std::abs(length(b.position) - 9.9) < 1.5;
                  }),
            36);
  EXPECT_LT(mean_speed(s.bodies()), 0.05);
  EXPECT_LT(overlap(s.bodies(), 0.99), 0.1);
}

TEST_P(MakeWay, OneThatIsTooLargeForADoorStandsAside) {
  const Twin& t = GetParam();
  for (const auto& [radius, mass, post] : {std::tuple(1.5, 40.0, 1.2), {0.6, 1.0, 0.75}}) {
    Scenario s(t.start({{}, {.name = "boss", .radius = radius, .mass = mass}}) + t.target({8, 0}) +
               t.wall({{0, post}, {0, 12}, {-25, 12}, {-25, -12}, {0, -12}, {0, -post}}, 0.4) +
               t.agent({-3, 0}, "profile = 'boss'") + t.horde(20, {-18, 0}, 4));
    s.run(30);
    EXPECT_EQ(count(t.bodies(s), [](const Body& b) { return b.position.x > 0; }), 20) << radius;
    s.run(15);
    EXPECT_EQ(s.body(1).state, AgentState::kUnreachable);
    EXPECT_LT(mean_speed(s.bodies()), 0.01) << radius;
  }
}

TEST_P(MakeWay, SevenFromOneSideFillTheFirstRing) {
  const Twin& t = GetParam();
  Scenario s(t.start({brawler()}) + t.target({}) + t.horde(7, {0, -9}, 2));
  s.run(30);
  // The gap between slots does not shrink with the bodies, so a smaller ring has only six.
  const size_t slots = t.size < 1 ? 6 : 7;
  EXPECT_EQ(count(t.bodies(s), [](const Body& b) { return length(b.position) < 1.25; }), slots);
  EXPECT_GE(strikers(s).size(), slots);
  EXPECT_LT(mean_speed(s.bodies()), 0.01);
}

TEST_P(MakeWay, APartyIsEncircledAndSharedOut) {
  const Twin& t = GetParam();
  Scenario s(t.start() + t.target({}, "a") + t.target({4, 0}, "b") + t.target({4, 3}, "c") +
             t.target({4, -3}, "d") + t.horde(600, {-40, 0}, 14));
  s.run(30);
  for (const char* id : {"a", "b", "c", "d"})
    EXPECT_GE(count(s.bodies(), [&](const Body& b) { return b.target == id; }), 50) << id;
  std::array<int, 12> sectors{};
  for (const Body& b : t.bodies(s))
    ++sectors[floor_to_int(12 * (turns_of(b.position - Vec2{3, 0}) + 1)) % 12];
  EXPECT_GE(std::ranges::min(sectors), 10);
  s.run(15);
  EXPECT_LT(mean_speed(s.bodies()), 0.01);
}

TEST_P(MakeWay, ASmallHordeIsSharedOutToo) {
  const Twin& t = GetParam();
  Scenario s(t.start() + t.target({}, "a") + t.target({4, 0}, "b") + t.target({4, 3}, "c") +
             t.target({4, -3}, "d") + t.horde(60, {-30, 0}, 5));
  s.run(45);
  for (const char* id : {"a", "b", "c", "d"})
    EXPECT_GE(count(s.bodies(), [&](const Body& b) { return b.target == id; }), 5) << id;
  EXPECT_LT(mean_speed(s.bodies()), 0.01);
}

TEST(Parties, NobodyShuttlesForEverBetweenTwoMembersByACorner) {
  const std::string corner = target_at({-3.5, 8.5}, "a") + target_at({-0.5, 2.5}, "b") +
                             box_at({3, 0.5}, {6, 1}) + box_at({3.5, 0}, {5, 4});
  for (size_t agents = 10; agents <= 45; ++agents) {
    Scenario s(corner + horde_in(agents, {0, -16}, 5));
    s.run(90);
    EXPECT_EQ(count(s.bodies(), [](const Body& b) { return length(b.velocity) > 0.01; }), 0)
        << agents;
  }
}

TEST_P(MakeWay, ABossBacksOutOfACorridorThatItPlugs) {
  const Twin& t = GetParam();
  Scenario s(t.start({{}, {.name = "boss", .radius = 1.5, .mass = 40}}) + t.target({8, 0}) +
             t.wall({{0, 1},
                     {0, 2},
                     {-15, 2},
                     {-15, 12},
                     {-35, 12},
                     {-35, -12},
                     {-15, -12},
                     {-15, -2},
                     {0, -2},
                     {0, -1}},
                    0.4) +
             t.agent({-5, 0}, "profile = 'boss'") + t.horde(40, {-25, 0}, 5));
  s.run(150);
  EXPECT_EQ(count(t.bodies(s), [](const Body& b) { return b.position.x > 0; }), 40);
}

TEST_P(MakeWay, ThoseWhoCannotPassOrFindASpotGiveUpAndRest) {
  const Twin& t = GetParam();
  const std::string start =
      t.start({{}, {.name = "archer", .standoff = 8, .width = 2, .reach = 11}}) + t.target({});
  const std::string corridor = t.wall({{-30, 1.2}, {3, 1.2}, {3, -1.2}, {-30, -1.2}}, 0.4) +
                               t.horde(20, {-38, 0}, 4, "profile = 'archer'") +
                               t.horde(20, {-70, 0}, 4);
  const std::string hut = t.wall({{-4, 1}, {-4, 4}, {4, 4}, {4, -4}, {-4, -4}, {-4, -1}}, 0.4) +
                          t.horde(30, {-25, 10}, 5, "profile = 'archer'");
  for (const std::string& scene : {corridor, hut}) {
    Scenario s(start + scene);
    s.run(60);
    EXPECT_LT(s.run_until(600, [&] { return mean_speed(s.bodies()) < 0.001; }), 600);
    EXPECT_LT(overlap(s.bodies(), 1), 0.15);
  }
}

TEST_P(MakeWay, AnArcherRestsWhereItHasAClearShot) {
  const Twin& t = GetParam();
  for (const char* adaptive : {"true", "false"}) {
    Scenario s(t.start({archer("default")}) + t.target({}) + t.box({-3, 0}, {1, 4}) +
               t.agent({-25, 0}));
    s.call("set_profile",
           fmt::format(R"({{"name": "default", "profile": {{"surround": {{"adaptive": {}}}}}}})",
                       adaptive));
    s.run(30);
    strikers(s);
    double walked = 0;
    for (; s.seconds() < 40; s.run_ticks(1)) walked += length(t.body(s).velocity) / t.tick_hz;
    EXPECT_LT(walked, 0.5) << adaptive;
    EXPECT_NEAR(length(t.body(s).position), 9.9, 1.01) << adaptive;
    EXPECT_EQ(strikers(s).size(), 1) << adaptive;
  }
}

TEST_P(MakeWay, ArchersShootFromTheirOwnBankOfARiver) {
  const Twin& t = GetParam();
  for (const size_t archers : {1, 30}) {
    Scenario s(t.start({archer("default")}) + t.target({}) +
               t.box({-3.5, 0}, {3, 120}, "blocks_sight = false") + t.horde(archers, {-25, 0}, 4));
    for (bool landed = false; s.seconds() < 40; s.run_ticks(1)) {
      landed |= !strikers(s).empty();
      ASSERT_TRUE(landed || s.seconds() < 6);
      ASSERT_EQ(count(t.bodies(s), [](const Body& b) { return b.position.x > -5; }), 0);
    }
    EXPECT_EQ(count(s.bodies(), [](const Body& b) { return length(b.velocity) > 0.01; }), 0);
    EXPECT_EQ(count(t.bodies(s), [](const Body& b) { return length(b.position) < 11.9; }), archers);
  }
}

TEST_P(MakeWay, ArchersDoNotCrossABridgeThatLiesInsideTheirBand) {
  const Twin& t = GetParam();
  Scenario s(t.start({{.standoff = 9, .width = 2, .reach = 12}}) + t.target({}) +
             t.box({-5, -21}, {3, 58}, "blocks_sight = false") +
             t.box({-5, 31}, {3, 40}, "blocks_sight = false") + t.horde(40, {-22, 3}, 4));
  s.run(50);
  strikers(s);
  s.run(10);
  EXPECT_EQ(count(t.bodies(s), [](const Body& b) { return b.position.x > -6.5; }), 0);
  EXPECT_EQ(strikers(s).size(), 40);
  EXPECT_LT(mean_speed(s.bodies()), 0.01);
}

TEST_P(MakeWay, ArchersWhoseBandLiesAcrossADoorLetMeleeIn) {
  const Twin& t = GetParam();
  for (const double depth : {10, 12}) {
    Scenario s(t.start({{}, {.name = "archer", .standoff = 9, .width = 2}}) + t.target({depth, 0}) +
               t.wall({{0, 1}, {0, 10}, {20, 10}, {20, -10}, {0, -10}, {0, -1}}, 0.5) +
               t.horde(14, {-10, 0}, 3, "profile = 'archer'") + t.horde(40, {-50, 0}, 5));
    s.run(90);
    const auto at_the_player = [&](const Body& b) {
      return length(b.position - Vec2{depth, 0}) < 7;
    };
    EXPECT_EQ(count(t.bodies(s), at_the_player), 40) << depth;
  }
}

}  // namespace
}  // namespace hordewire
