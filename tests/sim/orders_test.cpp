#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <map>

#include "tests/support/twin.h"
#include "tests/support/workloads.h"

namespace hordewire {
namespace {

using testing::Contains;
using testing::HasSubstr;
using testing::Not;

void give(Scenario& s, std::string_view order, std::string_view agents = R"({"all": true})") {
  s.call("update_agents", fmt::format(R"({{"agents": {}, "order": {}}})", agents, order));
}

struct Arrivals {
  /// Runs until so many have arrived, and returns the time.
  double await(Scenario& s, size_t agents, double limit) {
    return s.run_until(limit, [&] {
      for (const v1::Event& event : s.take_events(v1::Event::kArrived)) {
        ids.insert(ids.end(), event.arrived().ids().begin(), event.arrived().ids().end());
        unreachable += event.arrived().unreachable() ? event.arrived().ids_size() : 0;
      }
      return ids.size() >= agents;
    });
  }

  std::vector<uint32_t> ids;
  size_t unreachable = 0;
};

Vec2 middle_of(const Bodies& bodies) {
  return {mean(bodies, [](const Body& b) { return b.position.x; }),
          mean(bodies, [](const Body& b) { return b.position.y; })};
}

class Marches : public testing::TestWithParam<Twin> {};

TEST_P(Marches, ThreeHundredGoRoundARockNearlyAsFastAsOneAndComeToRest) {
  const Twin& twin = GetParam();
  const std::string ground =
      twin.start() + fmt::format("[[obstacles]]\ncircle = {{center = {}, radius = {}}}",
                                 twin.point({0, 1}), 7 * twin.size);
  const std::string order = "order.move_to = " + twin.point({40, 0});
  Scenario alone(ground + twin.agent({-40, 0}, order));
  const double lone_seconds = Arrivals().await(alone, 1, 60);
  EXPECT_LT(length(twin.body(alone).position - Vec2{40, 0}), 0.25);

  Scenario s(ground + twin.horde(300, {-40, 0}, 11, order));
  Arrivals arrivals;
  EXPECT_LT(arrivals.await(s, 300, 90), 1.4 * lone_seconds);
  arrivals.await(s, 301, s.seconds() + 10);
  std::ranges::sort(arrivals.ids);
  EXPECT_EQ(std::ranges::adjacent_find(arrivals.ids), arrivals.ids.end());
  EXPECT_EQ(arrivals.ids.size(), 300);
  EXPECT_EQ(arrivals.unreachable, 0);
  EXPECT_LT(length(middle_of(twin.bodies(s)) - Vec2{40, 0}), 2.5);
  EXPECT_LT(mean_speed(s.bodies()), 0.001);
  EXPECT_LT(overlap(s.bodies(), 1), 0.05);
}

INSTANTIATE_TEST_SUITE_P(, Marches, testing::ValuesIn(kTwins), testing::PrintToStringParamName());

TEST(MoveTo, AMixedGroupKeepsItsShapeAndIgnoresItsTarget) {
  Scenario s(profile("movement.max_speed = 2", "slow") + target_at({0, 9}) + agent_at({0, 0}) +
             agent_at({1, 0}, "profile = 'slow'") + agent_at({0, 1}));
  give(s, R"({"move_to": [30, 0]})");
  s.run(8);
  EXPECT_EQ(s.body().state, AgentState::kMoving);
  EXPECT_LT(length(s.body(2).position - s.body(1).position - Vec2{1, 0}), 0.4);
  EXPECT_EQ(s.explain().order().move_to().x(), 30);
  EXPECT_EQ(s.call("list_orders").list_orders().groups(0).agents(), 3);
  Scenario saved = s.saved_and_loaded();
  for (Scenario* room : {&s, &saved}) {
    room->run(15);
    EXPECT_LT(length(middle_of(room->bodies()) - Vec2{30, 0}), 0.3);
  }
  give(s, "{}");
  s.run(1);
  EXPECT_EQ(s.body().target, "p");
}

TEST(MoveTo, APlaceThatCannotBeReachedEndsAtTheNearestThatCanAndSaysSo) {
  const std::string pen =
      "\n[[obstacles]]\nwall.points = [[15, -5], [25, -5], [25, 5], [15, 5], [15, -5]]";
  for (const std::string& walls : {pen, box_at({20, 0}, {10, 10})}) {
    Scenario s(walls + wall_from({6, -9}, {6, 9}) + horde_in(12, {}, 2, "order.move_to = [23, 0]"));
    Arrivals arrivals;
    EXPECT_LT(arrivals.await(s, 12, 30), 30);
    EXPECT_EQ(arrivals.unreachable, 12);
    EXPECT_LT(length(middle_of(s.bodies()) - Vec2{26, 0}), 3.5);
  }
}

TEST(MoveTo, ThoseSentOneByOneToOnePointMakeAHeapAndAllArrive) {
  Scenario s(
      "[[spawners]]\nid = 's'\ntotal = 150\nper_second = 5\nspawn = {positions = [[-30, 0]], "
      "order.move_to = [0, 0]}");
  EXPECT_LT(Arrivals().await(s, 150, 60), 45);
  s.run(20);
  EXPECT_EQ(count(s.bodies(), [](const Body& b) { return length(b.position) > 12; }), 0);
  EXPECT_LT(mean_speed(s.bodies()), 0.001);
}

TEST(MoveTo, NobodyStopsBeforeADoorWhileThereIsRoomBeyondIt) {
  const std::string room =
      "[[obstacles]]\nwall.points = [[0, 1], [0, 4], [8, 4], [8, -4], [0, -4], [0, -1]]";
  for (const auto& [walls, agents] : std::vector<std::pair<std::string, size_t>>{
           {room, 40}, {wall_from({0, 1}, {0, 60}) + wall_from({0, -1}, {0, -60}), 120}}) {
    Scenario s(walls + horde_in(agents, {-15, 0}, 7, "order.move_to = [5, 0]"));
    EXPECT_LT(Arrivals().await(s, agents, 90), 90);
    // A large group's own shape reaches back through the door.
    EXPECT_LE(count(s.bodies(), [](const Body& b) { return b.position.x < -0.5; }), agents / 50)
        << agents;
  }
  Scenario overfull(room + horde_in(200, {-15, 0}, 9, "order.move_to = [5, 0]"));
  EXPECT_LT(Arrivals().await(overfull, 200, 120), 120);
}

TEST(MoveTo, OnlyWithFightDoEnemiesOnTheWayInterruptIt) {
  for (const bool fights : {false, true}) {
    Scenario s(two_sides() +
               profile("targeting = {team = 'red', hostile_to = []}\nhealth.max = 40", "dummy") +
               target_at({45, 3}, "p", "team = 'red'") + agent_at({}, "profile = 'blue'") +
               agent_at({15, 4}, "profile = 'dummy'"));
    give(s, fmt::format(R"({{"move_to": [60, 0], "fight": {}}})", fights), R"({"ids": [1]})");
    s.run(20);
    EXPECT_EQ(s.population("dummy"), fights ? 0 : 1);
    EXPECT_EQ(s.take_events(v1::Event::kStrikeLanded).empty(), !fights);
    s.call("remove_target", R"({"id": "p"})");
    s.run(8);
    EXPECT_LT(length(s.body().position - Vec2{60, 0}), 0.3);
  }
}

TEST(MoveTo, TheyBreakABarricadeInTheirWay) {
  Scenario s(profile("strike = {enabled = true, damage = 20}") +
             "[[obstacles]]\nwall.points = [[0, 2], [0, 9], [19, 9], [19, -9], [0, -9], [0, -2]]" +
             box_at({}, {1, 4}, "health = 100") +
             horde_in(9, {-9, 0}, 2, "order.move_to = [10, 0]"));
  Arrivals arrivals;
  EXPECT_LT(arrivals.await(s, 9, 25), 25);
  EXPECT_EQ(arrivals.unreachable, 0);
}

TEST(Follow, TheyEscortEvenAnEnemyAndStopWhenItIsRemoved) {
  Scenario s(profile("strike.enabled = true") +
             target_at({9, 0}, "p", "path = {points = [[40, 0]], speed = 3}") +
             target_at({-3, 0}, "near") + agent_at({}, "order.follow = 'p'"));
  s.run(15);
  EXPECT_LT(length(s.body().position - s.target()), 4.5);
  EXPECT_THAT(s.take_events(), Not(Contains(HasSubstr("strike"))));
  s.call("remove_target", R"({"id": "p"})");
  s.run(1);
  EXPECT_EQ(s.body().target, "near");
}

TEST(Flee, TheNearestOfAPackedSiegeAreTenMetresOffInFourSecondsAndComeBack) {
  Scenario s(example_scene("rules/fear.toml"));
  s.run_ticks(300);
  Bodies nearest = s.bodies();
  std::erase_if(nearest, [](const Body& b) { return length(b.position) > 5; });
  ASSERT_GT(nearest.size(), 80);
  s.run_ticks(119);
  const Bodies later = s.bodies();
  for (const Body& before : nearest) {
    EXPECT_EQ(later[before.id - 1].state, AgentState::kFleeing);
    EXPECT_GT(length(later[before.id - 1].position) - length(before.position), 10) << before.id;
  }
  s.run(25);
  EXPECT_EQ(
      count(s.bodies(), [](const Body& b) { return b.target != "p" || length(b.position) > 16; }),
      0);
}

TEST(Flee, TheyRunOutOfADeadEndAndNotOutOfBounds) {
  Scenario s(
      "bounds = {min = [-60, -60], max = [60, 60]}\n[[obstacles]]\nwall.points = [[2, 3], [12, 3], "
      "[12, -3], [2, -3]]" +
      horde_in(5, {8, 0}, 2, "order.flee = [-2, 0]"));
  s.run(12);
  EXPECT_EQ(count(s.bodies(), [](const Body& b) { return length(b.position) < 20; }), 0);
  s.run(40);
  EXPECT_EQ(count(s.bodies(),
                  [](const Body& b) {
                    return std::max(std::abs(b.position.x), std::abs(b.position.y)) > 61;
                  }),
            0);
}

TEST(Flee, InASealedRoomTheyKeepToItsFarSide) {
  Scenario s("[[obstacles]]\nwall.points = [[-5, -5], [5, -5], [5, 5], [-5, 5], [-5, -5]]" +
             agent_at({0, 1}, "order.flee = [-3, 0]"));
  s.run(8);
  EXPECT_GT(s.body().position.x, 4);
}

TEST(Flee, ALastingOrderGoesOnAfterIt) {
  Scenario s(agent_at({}, "order.move_to = [20, 0]"));
  s.run(1);
  give(s, R"({"flee": [9, 0], "seconds": 2})");
  s.run(2);
  EXPECT_LT(s.body().position.x, -2);
  give(s, R"({"flee": [9, 0], "seconds": 0.1})");
  EXPECT_EQ(s.saved_and_loaded().explain().order().move_to().x(), 20);
  EXPECT_LT(Arrivals().await(s, 1, 12), 12);
}

TEST(Investigate, GuardsInRangeGoByRouteSearchStrikeNothingAndGoBack) {
  Scenario s(example_scene("rules/noise.toml"));
  std::map<uint32_t, double> searched;
  for (; s.seconds() < 30; s.run_ticks(1)) {
    for (const Body& b : s.bodies())
      searched[b.id] +=
          b.state == AgentState::kSearching && length(b.position - Vec2{4, 0}) < 2 ? 1.0 / 30 : 0;
  }
  for (const uint32_t id : {1, 2, 3}) EXPECT_GT(searched[id], 2) << id;
  EXPECT_THAT(s.take_events(), Not(Contains(HasSubstr("strike"))));
  for (const uint32_t id : {1, 2}) {
    EXPECT_EQ(s.body(id).state, AgentState::kPatrolling);
    EXPECT_NEAR(s.body(id).position.x, -5, 1);
  }
  EXPECT_LT(length(s.body(3).position - Vec2{-8, 0}), 0.2);
  EXPECT_NEAR(s.body(3).facing_deg, 90, 1);
  EXPECT_FALSE(s.explain(3).has_order());
  EXPECT_EQ(s.body(4).position, (Vec2{-30, 0}));
}

TEST(Investigate, AGuardWhoFindsTheThiefAttacks) {
  Scenario s(example_scene("rules/noise.toml"));
  s.call("set_target", R"({"id": "thief", "position": [7, 0]})");
  s.run(14);
  EXPECT_THAT(s.take_events(), Contains(HasSubstr("strike_landed")));
}

TEST(Patrols, OneThatDoesNotLoopSaysOnceThatItHasEnded) {
  Scenario s(agent_at({}, "patrol.points = [[3, 0], [3, 3]]") +
             agent_at({0, 9}, "patrol = {points = [[3, 9], [0, 9]], loop = true}"));
  Arrivals arrivals;
  arrivals.await(s, 2, 20);
  EXPECT_THAT(arrivals.ids, testing::ElementsAre(1));
}

TEST(Effects, AChangeOfSpeedEndsByItselfUnlessItHasBeenReplaced) {
  Scenario s(target_at({900, 0}) + agent_at({}) + agent_at({0, 9}));
  s.call("update_agents", R"({"agents": {"all": true}, "speed_scale": 0.5, "speed_seconds": 2})");
  s.call("update_agents", R"({"each": [{"id": 2, "speed_scale": 0.25}]})");
  s.run(2);
  EXPECT_NEAR(length(s.body(1).velocity), 2, 0.01);
  s.run(0.2);
  EXPECT_NEAR(length(s.body(1).velocity), 4, 0.01);
  EXPECT_NEAR(length(s.body(2).velocity), 1, 0.01);
  s.call("update_agents", R"({"agents": {"all": true}, "speed_scale": 0, "speed_seconds": 1})");
  s.run(1.5);
  EXPECT_NEAR(length(s.body(2).velocity), 1, 0.01);
}

TEST(RouteDistance, ItIsWhatTheAgentThenWalks) {
  const std::string maze = wall_from({10, -20}, {10, 8}) + wall_from({20, 20}, {20, -8});
  for (const std::string& rest :
       {target_at({30, 0}) + agent_at({}), agent_at({}, "order.move_to = [30, 0]"),
        agent_at({}, "patrol = {points = [[15, 0], [30, 0]], speed = 4}")}) {
    Scenario s(maze + rest);
    s.run(0.5);
    const v1::Agent listed = s.call("list_agents").list_agents().agents(0);
    EXPECT_EQ(s.call("nearest", R"({"position": [0, 0]})").nearest().agents(0).route_distance(),
              listed.route_distance());
    double walked = 0;
    for (; s.seconds() < 25; s.run_ticks(1)) walked += length(s.body().velocity) / 30;
    // A patrol's later legs count as straight.
    const bool patrols = rest.find("patrol") != std::string::npos;
    EXPECT_NEAR(listed.route_distance(), walked - (patrols ? 7 : 0), 0.1 * walked) << rest;
  }
  EXPECT_FALSE(
      Scenario(agent_at({})).call("list_agents").list_agents().agents(0).has_route_distance());
}

TEST(Orders, BadOnesAreRefusedByTheirField) {
  Scenario s(agent_at({}));
  for (const auto& [json, field] : std::vector<std::pair<std::string, std::string>>{
           {R"("order": {"follow": "nobody"})", "order.follow"},
           {R"("order": {"seconds": 3})", "order"},
           {R"("order": {"flee": [0, 0], "seconds": 0})", "order.seconds"},
           {R"("order": {"move_to": [99999, 0]})", "order.move_to"},
           {R"("speed_seconds": 3)", "speed_seconds"}}) {
    EXPECT_THAT(
        s.attempt("update_agents", R"({"agents": {"all": true}, )" + json + "}").error().field(),
        HasSubstr(field));
  }
}

TEST(Recipes, AFearSpellANoiseAndATower) {
  Scenario s(target_at({0, 9}) + agent_at({3, 0}) + agent_at({-9, 0}));
  s.run_ticks(1);
  const v1::FoundAgents found =
      s.call("overlap", manual_command("orders.md", "A tower that picks the enemy furthest along"))
          .overlap();
  EXPECT_LT(found.agents(0).route_distance(), found.agents(1).route_distance() - 2);
  s.call("update_agents", manual_command("orders.md", "A fear spell"));
  s.run(3);
  EXPECT_GT(s.body().position.x, 13);
  s.call("remove_target", R"({"id": "p"})");
  s.call("update_agents", manual_command("orders.md", "A noise"));
  s.run(4);
  EXPECT_LT(length(s.body().position - Vec2{4, 0}), 2);
}

}  // namespace

}  // namespace hordewire
