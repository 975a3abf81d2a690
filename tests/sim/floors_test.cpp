// Crowds on floors that lie over one another.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "base/portable_math.h"
#include "proto/schema/call.h"
#include "tests/support/storeys.h"

namespace hordewire {
namespace {

using testing::HasSubstr;

std::string bridge() { return bridge_over_a_road().toml(); }
std::string striker() { return profile("strike = {enabled = true, reach = 1}"); }

/// Ground, and at 4 m a balcony from x = 0 to 20 whose ramp comes down at x = 32.
Storeys balcony() {
  return Storeys()
      .slab({-30, -20}, {50, 20})
      .slab({0, -10}, {20, 10}, 4)
      .slab({20, -2}, {32, 2}, 4, -4);
}

size_t upstairs(const Scenario& s) {
  return count(s.bodies(), [](const Body& body) { return body.z > 3.5; });
}

TEST(Floors, HordesOverAndUnderABridgeNeitherSlowNorTouchEachOther) {
  const std::string targets =
      bridge() + target_on({{55, 0}, 0}, "east") + target_on({{0, 45}, 0}, "north");
  const std::string over = horde_on(150, {{-40, 0}, 0}, {20, 8}, "target = 'east'");
  const std::string under = horde_on(300, {{0, -38}, 0}, {18, 18}, "target = 'north'");
  // The second spawn is there from the start, so that each agent has the same id in all three.
  Scenario both(targets + over + under);
  Scenario only_over(targets + over + under);
  Scenario only_under(targets + over + under);
  only_over.call("despawn", R"({"agents": {"target": "north"}})");
  only_under.call("despawn", R"({"agents": {"target": "east"}})");
  size_t most_stacked = 0;
  for (int second = 0; second < 16; ++second) {
    for (Scenario* s : {&both, &only_over, &only_under}) s->run(1);
    const auto at_the_crossing = [&](bool is_up) {
      return count(both.bodies(), [&](const Body& body) {
        return std::abs(body.position.x) < 10 && std::abs(body.position.y) < 4 &&
               (body.z > 2) == is_up;
      });
    };
    most_stacked = std::max(most_stacked, std::min(at_the_crossing(true), at_the_crossing(false)));
  }
  EXPECT_GT(most_stacked, 50);
  const Bodies all = both.bodies();
  const auto x = [](const Body& body) { return body.position.x; };
  const auto y = [](const Body& body) { return body.position.y; };
  EXPECT_NEAR(mean({all.begin(), all.begin() + 150}, x), mean(only_over.bodies(), x), 0.3);
  EXPECT_NEAR(mean({all.begin() + 150, all.end()}, y), mean(only_under.bodies(), y), 0.3);
}

TEST(Floors, AgentsUnderAPlayerGoRoundByTheRampAndNoneStrikesFromBelow) {
  Scenario s(bridge() + striker() + target_on({{0, 0}, 4}) + horde_on(40, {{0, 0}, 0}, {8, 8}));
  EXPECT_EQ(upstairs(s), 0);
  s.run(40);
  EXPECT_EQ(upstairs(s), 40);
  const std::vector<v1::Event> strikes = s.take_events(v1::Event::kStrikeStarted);
  EXPECT_GT(strikes.size(), 10);
  for (const v1::Event& event : strikes)
    EXPECT_NEAR(event.strike_started().position().z(), 4, 0.01);
}

/// Takes away those who come to the goal, and returns the seconds from the 100th to the 900th.
double seconds_to_drain(Scenario& s, Spot goal, const std::function<void()>& each_tick = [] {}) {
  const auto until_left = [&](size_t left) {
    return s.run_until(400, [&] {
      s.call(
          "despawn",
          fmt::format(
              R"({{"agents": {{"area": {{"circle": {{"center": [{}, {}, {}], "radius": 6}}}}}}}})",
              goal.x, goal.y, goal.z));
      each_tick();
      return s.world().crowd().size() <= left;
    });
  };
  const double first = until_left(900);
  const double last = until_left(100);
  until_left(0);
  EXPECT_EQ(s.world().crowd().size(), 0);
  return last - first;
}

TEST(Floors, AThousandClimbASpiralStairAsTheyWouldPassACorridor) {
  constexpr double kRise = 4;
  const Storeys tower = Storeys()
                            .spiral(3, 6, 3, kRise)
                            .slab({3, -8}, {6, 0})
                            .slab({-16, -44}, {24, -8})
                            .slab({3, 0}, {6, 8}, 3 * kRise)
                            .slab({-6, 8}, {14, 28}, 3 * kRise);
  const Storeys corridor =
      Storeys().slab({3, -8}, {6, 93}).slab({-16, -44}, {24, -8}).slab({-6, 93}, {14, 113});
  // Bends cost some flow on level ground too. This corridor has as many, and as tight.
  Storeys bends = Storeys()
                      .slab({3, -8}, {6, 0})
                      .slab({-16, -44}, {24, -8})
                      .slab({-51, 0}, {-48, 8})
                      .slab({-60, 8}, {-40, 28});
  for (int piece = 0; piece < 96; ++piece) {
    const int bend = piece / 16;
    const auto at = [&](int step, double radius) {
      const Vec2 way = direction_at((piece % 16 + step) / 32.0) * radius;
      return Spot{{way.x - 9 * bend, bend % 2 == 0 ? way.y : -way.y}};
    };
    bends.quad(at(0, 3), at(1, 3), at(1, 6), at(0, 6));
  }
  const std::string horde = horde_on(1000, {{4, -26}, 0}, {38, 34});
  Scenario flat(corridor.toml() + target_on({{4, 103}, 0}) + horde);
  Scenario s(tower.toml() + target_on({{4, 18}, 3 * kRise}) + horde);
  std::vector<double> last_z(1001);
  double widest_step = 0;
  double furthest_off = 0;
  const double climbing = seconds_to_drain(s, {{4, 18}, 3 * kRise}, [&] {
    const Crowd& crowd = s.world().crowd();
    for (size_t i = 0; i < crowd.size(); ++i) {
      const Spot at = crowd.spot_of(i);
      widest_step =
          std::max(widest_step, std::abs(at.z - std::exchange(last_z[crowd.id[i]], at.z)));
      if (at.z < 0.01 || at.z > 3 * kRise - 0.01) continue;
      furthest_off =
          std::max(furthest_off, std::abs(std::remainder(at.z - kRise * turns_of(at), kRise)));
      ASSERT_THAT(length(at), testing::AllOf(testing::Gt(3), testing::Lt(6)));
    }
  });
  const double passing = seconds_to_drain(flat, {{4, 103}, 0});
  Scenario bent(bends.toml() + target_on({{-50, 18}, 0}) + horde);
  const double winding = seconds_to_drain(bent, {{-50, 18}, 0});
  fmt::print("800 agents: {:.0f} s up the stair, {:.0f} s round level bends, {:.0f} s straight\n",
             climbing, winding, passing);
  EXPECT_LT(climbing, 1.05 * winding);
  EXPECT_LT(climbing, 1.25 * passing);
  EXPECT_LT(widest_step, 0.1);
  EXPECT_LT(furthest_off, 0.1);
}

class PlayerMoves : public testing::TestWithParam<const char*> {};

TEST_P(PlayerMoves, TheHordeKeepsToAJumpersFloorAndFollowsItsDrop) {
  // At the top of a jump, its feet are nearer to the floor overhead than to its own.
  Scenario s(balcony().slab({4, -4}, {12, 4}, 7.5).toml() + striker() + target_on({{8, 0}, 4}) +
             horde_on(30, {{14, 0}, 4}, {8, 16}));
  const auto report = [&](double x, double z) {
    s.call(GetParam(), fmt::format(R"({{"id": "p", "position": [{}, 0, {}]}})", x, z));
    s.run_ticks(1);
  };
  for (int tick = 0; tick < 240; ++tick) {
    const double share = tick % 30 / 30.0;
    report(8, 4 + 8 * share * (1 - share));
    ASSERT_NEAR(s.call("list_targets").list_targets().targets(0).position().z(),
                4 + 8 * share * (1 - share), 0.21);
    for (const Body& body : s.bodies())
      ASSERT_TRUE(body.z == 4 && body.state != AgentState::kUnreachable) << tick;
  }
  EXPECT_GT(
      count(s.bodies(), [](const Body& body) { return length(body.position - Vec2{8, 0}) < 4.5; }),
      25);
  for (int tick = 0; tick <= 70; ++tick) {
    const double falling = std::max(tick - 40, 0) / 30.0;
    report(8 - 0.2 * tick, std::max(4 - 4.9 * falling * falling, 0.0));
  }
  EXPECT_NEAR(s.target().x, -6, 0.01);
  s.run(30);
  for (const Body& body : s.bodies())
    EXPECT_TRUE(body.z == 0 && length(body.position - s.target()) < 6);
}

INSTANTIATE_TEST_SUITE_P(Floors, PlayerMoves, testing::Values("set_target", "move_target"));

TEST(Floors, APlayerWhoGivesNoHeightKeepsToItsFloorAndStopsAtALedge) {
  Scenario s(balcony().toml() + target_at({36, 0}));
  const auto walk_to = [&](double x) {
    for (int i = 0; i < 100; ++i)
      s.call("move_target",
             fmt::format(R"({{"id": "p", "position": [{}, 0]}})", std::max(s.target().x - 0.5, x)));
    return s.call("list_targets").list_targets().targets(0).position();
  };
  EXPECT_NEAR(walk_to(26).z(), 2, 0.01);
  EXPECT_EQ(walk_to(10).z(), 4);
  EXPECT_NEAR(walk_to(-5).x(), 0.3, 0.3);
  EXPECT_EQ(walk_to(-5).z(), 4);
}

TEST(Floors, APlayerCannotCreepUpThroughACeiling) {
  Scenario s(balcony().toml() + target_at({10, 0}));
  for (int step = 1; step < 80; ++step)
    s.call("move_target", fmt::format(R"({{"id": "p", "position": [10, 0, {}]}})", step / 10.0));
  EXPECT_NEAR(s.call("list_targets").list_targets().targets(0).position().z(), 2.5, 0.11);
}

TEST(Floors, RoutesGoRoundMudOnTheFloorThatHasIt) {
  const auto widest_swerve = [](double z, const char* range) {
    const Storeys halls = Storeys().slab({-20, -9}, {20, 9}).slab({-20, -9}, {20, 9}, 4);
    Scenario s(halls.toml() + box_at({}, {8, 8}, fmt::format("zone.speed_scale = 0.2\n{}", range)) +
               target_on({{15, 0}, z}) + horde_on(1, {{-15, 0}, z}, {0.1, 0.1}));
    s.run_until(20, [&] { return s.body().position.x > 0; });
    return std::abs(s.body().position.y);
  };
  for (const double z : {0, 4}) {
    EXPECT_GT(widest_swerve(z, z > 0 ? "min_z = 4" : "max_z = 4"), 3.5) << z;
    EXPECT_LT(widest_swerve(z, z > 0 ? "max_z = 4" : "min_z = 4"), 1.5) << z;
  }
}

TEST(Floors, KnockbackAtALedgeLeavesEverybodyOnTheMesh) {
  for (const double strength : {5, 30, 200}) {
    Scenario s(bridge() + horde_on(120, {{0, 0}, 4}, {26, 8}));
    for (int blast = 0; blast < 6; ++blast) {
      s.call("impulse",
             fmt::format(R"({{"agents": {{"all": true}}, "origin": [{}, {}], "strength": {}}})",
                         3 * blast - 8, blast % 3 - 1, strength));
      for (int tick = 0; tick < 20; ++tick, s.run_ticks(1)) {
        for (const Body& body : s.bodies()) {
          const Footing ground = s.world().level().locate(Spot{body.position, body.z});
          ASSERT_LT(length(ground - body.position) + std::abs(ground.z - body.z), 0.01) << strength;
        }
      }
    }
  }
}

TEST(Floors, AHeightPicksTheNearestFloorAndNoneTheLowestOrTheOwn) {
  Scenario s(bridge() +
             "[[spawns]]\npositions = [[0, 0], [2, 0, 2.5], {x = 4, y = 0, z = 1.5}, [20, 0]]");
  EXPECT_THAT((std::vector{s.body(1).z, s.body(2).z, s.body(3).z, s.body(4).z}),
              testing::ElementsAre(0, 4, 0, 2));
  s.call("update_agents",
         R"({"each": [{"id": 1, "position": [-3, 0]}, {"id": 2, "position": [-5, 0]}]})");
  EXPECT_EQ(s.body(1).z, 0);
  EXPECT_EQ(s.body(2).z, 4);
  EXPECT_EQ(s.call("list_agents").list_agents().agents(1).position().z(), 4);
  Scenario loaded = s.saved_and_loaded();
  EXPECT_EQ(upstairs(loaded), 1);
  EXPECT_EQ(loaded.bodies().size(), 4);
}

TEST(Floors, ASpawnFillsEveryFloorUnlessItHasARange) {
  const std::string spawn = bridge() + "[[spawns]]\ncount = 100\narea = {box.size = [16, 8]";
  EXPECT_NEAR(upstairs(Scenario(spawn + "}")), 50, 8);
  EXPECT_EQ(upstairs(Scenario(spawn + ", min_z = 4}")), 100);
  EXPECT_EQ(upstairs(Scenario(spawn + ", max_z = 4}")), 0);
}

TEST(Floors, ADoorUpstairsShutsNothingDownstairs) {
  const auto gets_through = [](double z, std::string_view range) {
    const Storeys halls = Storeys().slab({-20, -3}, {20, 3}).slab({-20, -3}, {20, 3}, 4);
    Scenario s(halls.toml() + box_at({}, {1, 8}, range) + target_on({{15, 0}, z}) +
               horde_on(5, {{-15, 0}, z}, {4, 4}));
    s.run(12);
    return count(s.bodies(), [](const Body& body) { return body.position.x > 0; });
  };
  EXPECT_EQ(gets_through(0, "min_z = 4\nmax_z = 7"), 5);
  EXPECT_EQ(gets_through(4, "min_z = 4\nmax_z = 7"), 0);
  EXPECT_EQ(gets_through(4, "min_z = 0\nmax_z = 4"), 5);
  EXPECT_EQ(gets_through(0, "") + gets_through(4, ""), 0);
}

TEST(Floors, SightAndShotsStopAtAFloorAndPassOverALedge) {
  Scenario s(balcony().toml() + profile("health.max = 10") +
             "[[spawns]]\npositions = [[-8, 0], [10, 0, 0], [10, 0, 4]]");
  const auto sees = [&](const char* from, const char* to) {
    return s.call("line_of_sight", fmt::format(R"({{"from": {}, "to": {}}})", from, to))
        .line_of_sight()
        .visible();
  };
  EXPECT_TRUE(sees("[0.5, 0, 4]", "[-8, 0, 0]"));
  EXPECT_FALSE(sees("[15, 0, 4]", "[-4, 0, 0]"));
  EXPECT_FALSE(sees("[10, 0, 4]", "[10, 0, 0]"));
  EXPECT_TRUE(sees("[15, 0]", "[-8, 0]"));
  const auto hits = [&](const char* origin, const char* direction) {
    std::vector<uint32_t> ids;
    const v1::Outcome outcome = s.call(
        "raycast",
        fmt::format(R"({{"origin": {}, "direction": {}, "max_hits": 3}})", origin, direction));
    for (const v1::Hit& hit : outcome.raycast().hits()) ids.push_back(hit.id());
    return ids;
  };
  using testing::ElementsAre;
  EXPECT_THAT(hits("[18, 0, 4]", "[-1, 0]"), ElementsAre(3));
  EXPECT_THAT(hits("[18, 0]", "[-1, 0]"), ElementsAre(2, 1));
  EXPECT_THAT(hits("[0.5, 0, 5.5]", "[-8.5, 0, -4.5]"), ElementsAre(1));
  EXPECT_THAT(hits("[10, 0, 20]", "[0, 0, -1]"), ElementsAre(3));
  const v1::WallHit floor =
      s.call("raycast", R"({"origin": [2, 0, 7], "direction": [4, 0, -3]})").raycast().wall();
  EXPECT_NEAR(floor.distance(), 5, 1e-6);
  EXPECT_NEAR(floor.point().z(), 4, 1e-6);

  s.call("fire", R"({"origin": [0.5, 0, 5.5], "velocity": [-17, 0, -9], "damage": 10})");
  s.call("fire", R"({"origin": [6, 0, 5.5], "velocity": [8, 0, -9], "damage": 10})");
  s.run(1);
  EXPECT_EQ(s.bodies().size(), 2);
  EXPECT_EQ(s.bodies().front().id, 2);
}

TEST(Floors, APlayerWhoHoversDodgesNoProjectile) {
  for (const std::string& level : {std::string(), balcony().toml()}) {
    Scenario s(level + target_at({-10, 0}));
    for (const double z : {50, -50}) {
      s.call("move_target", fmt::format(R"({{"id": "p", "position": [-10, 0, {}]}})", z));
      s.call("fire", R"({"origin": [-20, 0], "velocity": [30, 0], "team": "horde"})");
      s.run(1);
      EXPECT_EQ(s.take_events(v1::Event::kProjectileEnded).at(0).projectile_ended().target(), "p");
    }
  }
}

TEST(Floors, AnArcherOnABalconyShootsDownAndASwordsmanDoesNot) {
  const auto strikes = [](std::string_view kind) {
    const Storeys level = Storeys().slab({-30, -20}, {50, 20}).slab({0, -10}, {20, 10}, 4);
    Scenario s(level.toml() + profile(kind) + target_on({{-1, 0}, 0}) +
               horde_on(1, {{3, 0}, 4}, {1, 1}));
    s.run(8);
    s.call("set_target", R"({"id": "p", "position": [-6, 0]})");
    s.run(8);
    EXPECT_EQ(s.body().z, 4);
    return s.take_events(v1::Event::kStrikeLanded).size();
  };
  EXPECT_GT(strikes("strike = {enabled = true, reach = 12}\nsurround.standoff = 8"), 2);
  EXPECT_EQ(strikes("strike = {enabled = true, reach = 1}"), 0);
}

TEST(Floors, ArmiesOnTwoFloorsFightOnlyOnceTheyHaveMet) {
  const auto side = [](const char* own, const char* other) {
    return profile(fmt::format("targeting = {{team = '{}', hostile_to = ['{}']}}\nhealth.max = "
                               "30\nstrike = {{enabled = true, damage = 10}}",
                               own, other),
                   own);
  };
  Scenario s(balcony().toml() + side("red", "blue") + side("blue", "red") +
             horde_on(40, {{6, 0}, 4}, {8, 8}, "profile = 'red'") +
             horde_on(20, {{6, 0}, 0}, {8, 8}, "profile = 'blue'"));
  s.run(2);
  EXPECT_EQ(s.bodies().size(), 60);
  s.run_until(90, [&] { return s.population("blue") == 0; });
  EXPECT_EQ(s.population("blue"), 0);
}

TEST(Floors, OrdersPatrolsAndZonesKeepToTheirFloor) {
  Scenario s(balcony().toml() + profile("health.max = 10") +
             box_at({10, 0}, {16, 16}, "max_z = 2\nzone.damage_per_second = 100") +
             horde_on(20, {{42, 0}, 0}, {6, 6}, "order.move_to = [8, 0, 4]") +
             "[[spawns]]\npositions = [[40, 10]]\npatrol.points = [[3, 8, 4], [3, -8]]");
  s.run(40);
  EXPECT_EQ(upstairs(s), 21);
  EXPECT_LT(length(s.body(21).position - Vec2{3, -8}), 1);
  EXPECT_EQ(s.explain().zones_size(), 0);
  s.call("update_agents", R"({"agents": {"ids": [1, 2, 3]}, "order": {"move_to": [8, 0, 0]}})");
  s.run(30);
  EXPECT_EQ(s.bodies().size(), 18);
}

TEST(Floors, ABadSurfaceOrRangeIsRefusedWithItsField) {
  for (const auto& [scene, expected] : std::vector<std::pair<std::string, const char*>>{
           {"surface = {vertices = [0, 0, 0, 1, 0, 0, 0, 1, 0], triangles = [0, 1, 3]}",
            "surface.triangles[2]: names vertex 3"},
           {"surface = {vertices = [0, 0, 0, 1, 0, 0, 0, 1, 0, 5], triangles = [0, 1, 2]}",
            "surface.vertices: has 10 numbers"},
           {"surface = {vertices = [0, 0, 0, 1, 0, 0, 0, 0, 1], triangles = [0, 1, 2]}",
            "covers no ground"},
           {box_at({}, {1, 1}, "min_z = 2\nmax_z = 1"),
            "obstacles[0].max_z: must be at least min_z"}}) {
    EXPECT_THAT([&toml = scene] { Scenario{toml}; },
                testing::ThrowsMessage<std::runtime_error>(HasSubstr(expected)));
  }
}

TEST(Floors, APatchCannotPutAnObstaclesBottomAboveTheTopThatItKeeps) {
  Scenario s(box_at({}, {1, 1}, "id = 'o'\nmax_z = 2"));
  const auto refusal = [&](const std::string& batch) {
    v1::Reply reply;
    s.simulation().execute(parse_call("batch", R"({"commands": [)" + batch + "]}")->commands(),
                           reply);
    return reply.error().message();
  };
  const std::string raised = R"({"set_obstacle": {"id": "o", "min_z": 5}})";
  EXPECT_THAT(refusal(raised), HasSubstr("must be at least min_z"));
  EXPECT_EQ(refusal(R"({"set_obstacle": {"id": "o", "clear": ["max_z"]}},)" + raised), "");
  EXPECT_THAT(refusal(R"({"set_obstacle": {"id": "o", "max_z": 4}})"),
              HasSubstr("must be at least min_z"));
  EXPECT_THAT(refusal(R"({"set_obstacle": {"id": "p", "max_z": 4}})"),
              HasSubstr("there is no \"p\" to change"));
}

}  // namespace
}  // namespace hordewire
