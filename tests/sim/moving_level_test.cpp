// Routing while doors, obstacles and targets move, and where there is no route at all.

#include <gmock/gmock.h>

#include <map>
#include <set>

#include "tests/support/files.h"
#include "tests/support/scenario.h"
#include "tests/support/walks.h"
#include "tests/support/workloads.h"

namespace hordewire {
namespace {

constexpr int64_t kMostWork = FlowFieldCache::kBudgetCells + FlowFieldCache::kBudgetCells / 10;

void place_target(Scenario& s, Vec2 at, std::string_view id = "p") {
  s.call("set_target", fmt::format(R"({{"id": "{}", "position": [{}, {}]}})", id, at.x, at.y));
}

void set_door(Scenario& s, std::string_view id, bool shut) {
  s.call("set_obstacle", fmt::format(R"({{"id": "{}", "blocks_movement": {}}})", id, shut));
}

size_t count_in(const Scenario& s, AgentState state) {
  return count(s.bodies(), [&](const Body& b) { return b.state == state; });
}

/// A ring of wall whose east side has a door of 2 m, shut.
std::string sealed_room(Vec2 centre, double half) {
  return fmt::format(
             "\n[[obstacles]]\nwall.points = [[{2}, {4}], [{2}, {3}], [{0}, {3}], [{0}, {1}], "
             "[{2}, {1}], [{2}, {5}]]",
             centre.x - half, centre.y - half, centre.x + half, centre.y + half, centre.y + 1,
             centre.y - 1) +
         wall_from(centre + Vec2{half, -1}, centre + Vec2{half, 1}, "id = 'door'");
}

TEST(Doors, RoutesChangeWithinTenTicksOfOneShuttingOrOpening) {
  // The doors are at y = 6 and y = -14. Agents that cannot move show where they would go.
  Scenario s(wall_from({0, 7}, {0, 60}) + wall_from({0, 5}, {0, -13}) +
             wall_from({0, -15}, {0, -60}) +
             wall_from({0, 5}, {0, 7}, "id = 'near'\nblocks_movement = false") +
             target_at({10, 0}) + horde_in(24, {-9, -2}, 4));
  s.call("update_agents", R"({"agents": {"all": true}, "speed_scale": 0})");
  // Some would first go round those who stand in front of them, and so show nothing.
  const auto doors_headed_for = [&] {
    std::map<std::string, int> doors;
    for (const Body& b : s.bodies()) {
      const v1::ExplainResult found = s.explain(b.id);
      if (found.detour() == v1::DETOUR_NONE)
        ++doors[found.route_point().y() > b.position.y ? "near" : "far"];
    }
    return doors;
  };
  s.run(1);
  ASSERT_THAT(doors_headed_for(), testing::ElementsAre(testing::Pair("near", testing::Ge(8))));
  for (const bool shut : {true, false, true, false}) {
    set_door(s, "near", shut);
    s.run_ticks(9);  // `explain` looks one tick ahead.
    EXPECT_THAT(doors_headed_for(),
                testing::ElementsAre(testing::Pair(shut ? "far" : "near", testing::Ge(8))));
    s.run_ticks(4);
  }
}

TEST(Doors, AnAgentOnALongRouteTurnsWithinTenTicksOfOneShuttingAhead) {
  for (uint64_t shut_at = 40; shut_at < 72; shut_at += 3) {
    Scenario s(wall_from({0, 1}, {0, 60}) + wall_from({0, -1}, {0, -14}) +
               wall_from({0, -16}, {0, -60}) +
               wall_from({0, -1}, {0, 1}, "id = 'near'\nblocks_movement = false") +
               box_at({14, 0}, {1, 4}) + target_at({20, 0}) + agent_at({-20, 0}));
    s.run_ticks(shut_at);
    ASSERT_GT(s.explain().route_point().x(), -6);
    set_door(s, "near", true);
    s.run_ticks(9);
    EXPECT_LT(s.explain().route_point().y(), -4) << shut_at;
  }
}

TEST(Doors, AHordeWaitsAtASealedRoomOnALargeMapAndSetsOffWhenItOpens) {
  std::string level =
      "[[obstacles]]\nwall.points = [[0, 0], [512, 0], [512, 512], [0, 512], [0, 0]]";
  for (int i = 0; i < 400; ++i) {
    const Vec2 at = Vec2{noise(3, i, 0), noise(3, i, 1)} * 512;
    if (length(at - Vec2{256, 256}) > 70) level += box_at(at, {6, 3});
  }
  Scenario s(level + sealed_room({256, 256}, 8) + target_at({256, 256}) +
             horde_in(5000, {256, 256}, 55));
  s.call("despawn", R"({"agents": {"area": {"box": {"center": [256, 256], "size": [16, 16]}}}})");
  s.call("spawn", fmt::format(R"({{"count": {}, "area": {{"ring": {{"center": [256, 256],
         "inner_radius": 56, "outer_radius": 60}}}}}})",
                              5000 - s.bodies().size()));
  const auto run = [&](double seconds) {
    for (const double end = s.seconds() + seconds; s.seconds() < end;) {
      for (const double lag : {1.0 / 60, 0.0}) {
        place_target(s, Vec2{256, 256} + direction_at((s.seconds() - lag) / 10) * 5);
      }
      s.run_ticks(1);
      ASSERT_LE(s.world().pipeline().flow_fields().work(), kMostWork);
    }
  };
  run(30);
  EXPECT_EQ(count_in(s, AgentState::kUnreachable), 5000);
  EXPECT_LT(mean_speed(s.bodies()), 0.05);
  set_door(s, "door", false);
  run(1);
  EXPECT_EQ(count_in(s, AgentState::kUnreachable), 0);
  run(15);
  EXPECT_GE(count(s.bodies(),
                  [](const Body& b) { return Rect::around({256, 256}, 8).contains(b.position); }),
            40);
}

TEST(Doors, WorkStaysBoundedAndAgentsArriveWhileHundredsOfObstaclesMove) {
  Scenario s(wall_from({0, -30}, {0, 30}) + target_at({12, 0}) + horde_in(50, {-12, 0}, 5));
  int64_t most = 0;
  for (; s.seconds() < 30; s.run_ticks(1)) {
    for (int i = 0; i < 200; ++i) {
      const Vec2 home = (Vec2{noise(4, i, 0), noise(4, i, 1)} - Vec2{0.5, 0.5}) * 160;
      const Vec2 at = home + direction_at(s.seconds() / 8 + noise(4, i, 2)) * 2;
      s.call("set_obstacle",
             fmt::format(R"({{"id": "cart{}", "box": {{"center": [{}, {}], "size": [2, 1]}}}})", i,
                         at.x, at.y));
    }
    most = std::max(most, s.world().pipeline().flow_fields().work());
  }
  EXPECT_LT(most, 2 * FlowFieldCache::kBudgetCells);
  EXPECT_EQ(count(s.bodies(), [&](const Body& b) { return length(b.position - s.target()) < 8; }),
            50);
}

TEST(Doors, AWallThatSweepsTheFloorPushesAgentsAndLeavesNoneInsideOrBehindIt) {
  Scenario s(horde_in(40, {5, 0}, 4));
  for (; s.seconds() < 5; s.run_ticks(1)) {
    const double x = 3 * s.seconds();
    s.call("set_obstacle",
           fmt::format(R"({{"id": "plough", "box": {{"center": [{}, 0], "size": [1, 60]}}}})", x));
    ASSERT_EQ(count(s.bodies(), [&](const Body& b) { return b.position.x < x + 0.3; }), 0) << x;
  }
}

TEST(Doors, OneThatMovesFarFromEveryRouteCostsNoFlood) {
  Scenario s(wall_from({0, -10}, {0, 10}) + box_at({400, 400}, {1, 1}) + target_at({5, 0}) +
             agent_at({-5, 0}));
  s.call("update_agents", R"({"agents": {"all": true}, "speed_scale": 0})");
  s.run(1);
  for (int i = 0; i < 30; ++i) {
    s.call("set_obstacle",
           fmt::format(R"({{"id": "cart", "box": {{"center": [300, {}], "size": [2, 1]}}}})",
                       300 + i));
    s.run_ticks(1);
    ASSERT_LT(s.world().pipeline().flow_fields().work(), 50);
  }
}

TEST(MovingTargets, EachOfManyKeepsItsHunterWhileFarHordesWaitForLongFloods) {
  // 64 hunters that start a house away from their targets, among hordes from all over the town.
  Scenario s(Town{.agents = 640, .assigned = true, .ticks = 900}.scene());
  for (int i = 0; i < 64; ++i) {
    const Vec2 at = s.target(fmt::format("p{}", i)) + Vec2{8, 16};
    s.call("spawn", fmt::format(R"({{"positions": [[{}, {}]], "target": "p{}"}})", at.x, at.y, i));
  }
  s.call("update_agents", R"({"agents": {"all": true}, "speed_scale": 1.5})");
  std::set<uint32_t> caught;
  for (; s.seconds() < 30; s.run_ticks(1)) {
    ASSERT_LE(s.world().pipeline().flow_fields().work(), kMostWork);
    for (const Body& b : s.bodies()) {
      if (b.id > 640 && length(b.position - s.target(b.target)) < 3) caught.insert(b.id);
    }
  }
  EXPECT_EQ(caught.size(), 64);
}

TEST(MovingTargets, OneThatHopsOverALongWallIsFollowedRoundIt) {
  for (const double half : {10.0, 40.0, 130.0}) {
    Scenario s(wall_from({0, -half}, {0, half}) + box_at({-20, 0}, {1, 8}) + target_at({-1, 0}) +
               agent_at({-30, 0}) + horde_in(1, {-150, 0}, 1));
    s.run(2);
    place_target(s, {1, 0});
    const double limit = 12 + (2 * half + 20) / 4;
    EXPECT_LT(
        s.run_until(
            limit,
            [&] { return s.body().position.x > 0 && length(s.body().position - s.target()) < 2; }),
        limit)
        << half;
  }
}

TEST(MovingTargets, EveryRouteEndsAtOneWhateverMovesOrShuts) {
  for (uint64_t seed = 1; seed <= 3; ++seed) {
    Scenario s(Town{.agents = 60, .assigned = seed != 1, .targets = 3, .ticks = 240, .seed = seed}
                   .scene());
    for (uint64_t tick = 0; tick < 240; ++tick, s.run_ticks(1)) {
      if (noise(seed, tick, 0) > 0.1) continue;
      const std::string id = fmt::format("p{}", tick % 3);
      const Vec2 hop =
          direction_at(noise(seed, tick, 1)) * (40 * noise(seed, tick, 2) * noise(seed, tick, 3));
      place_target(s, Rect{{2, 2}, {510, 510}}.clamp(s.target(id) + hop), id);
    }
    for (const char* id : {"p0", "p1", "p2"}) place_target(s, s.target(id), id);
    s.run(2);
    size_t traced = 0;
    for (const Body& b : s.bodies()) {
      const TieredFlowField* flow = s.world().pipeline().flow_fields().find(
          {FlowFieldKey::size_of(b.radius),
           seed == 1 ? FlowFieldKey::kNearest : s.world().targets().find(b.target)});
      if (!flow || flow->field.mark(cell_at(b.position)) == FlowField::kUnreached) continue;
      std::vector<Cell> cells(4000);
      flow->field.trace(cell_at(b.position), cells);
      ASSERT_EQ(flow->field.mark(cells.back()), FlowField::kRoot) << "seed " << seed;
      const Vec2 end{cells.back().x + 0.5, cells.back().y + 0.5};
      const Targets& targets = s.world().targets();
      const Vec2 goal = seed == 1 ? targets[targets.nearest(end)].position : s.target(b.target);
      EXPECT_LT(length(end - goal), 4) << "seed " << seed;
      ++traced;
    }
    EXPECT_GT(traced, 40) << "seed " << seed;
  }
}

TEST(AwkwardTargets, OneBesideAThinWallGathersAgentsOnItsOwnSide) {
  Scenario s(wall_from({0, -12}, {0, 12}) + target_at({0.15, 0}) + horde_in(30, {-10, 0}, 4));
  s.run(25);
  EXPECT_EQ(
      count(s.bodies(), [](const Body& b) { return b.position.x > 0 && length(b.position) < 6; }),
      30);
  EXPECT_LT(mean_speed(s.bodies()), 0.05);
}

TEST(AwkwardTargets, OneInsideABlockGathersAgentsAtTheNearestFreeGround) {
  Scenario s(box_at({}, {10, 10}) + target_at({4.5, 0}) + horde_in(30, {-14, 0}, 4));
  s.run(25);
  EXPECT_EQ(
      count(s.bodies(),
            [](const Body& b) { return length(b.position - Vec2{5, 0}) < 6 && b.position.x > 5; }),
      30);
  EXPECT_LT(mean_speed(s.bodies()), 0.05);
}

TEST(AwkwardTargets, OneOffTheMapGathersAgentsAtTheNearestFreeGround) {
  const TempDir dir;
  std::string map = "type octile\nheight 20\nwidth 30\nmap\n";
  for (int row = 0; row < 20; ++row)
    map += row < 16 ? "...............@..............\n" : "..............................\n";
  Scenario s(fmt::format("level.file = '{}'", dir.write("yard.map", map)) + target_at({35, 6}) +
             horde_in(30, {6, 6}, 4));
  s.run(25);
  EXPECT_EQ(count(s.bodies(),
                  [](const Body& b) {
                    return length(b.position - Vec2{30, 6}) < 6 && b.position.x < 30;
                  }),
            30);
  EXPECT_LT(mean_speed(s.bodies()), 0.05);
}

TEST(Sight, NothingPassesBetweenBlocksThatTouchAtACorner) {
  for (uint64_t seed = 0; seed < 20; ++seed) {
    // Four blocks round a pocket, which is open only at its corners.
    const Vec2 at = seed == 0 ? Vec2{} : Vec2{noise(seed, 0, 0), noise(seed, 0, 1)} * 100;
    std::string level = profile("body.radius = 0.05");
    for (const Vec2 side : {Vec2{4, 0}, {-4, 0}, {0, 4}, {0, -4}})
      level += box_at(at + side, {4, 4});
    Scenario s(level + target_at(at) + agent_at(at + Vec2{5, 5}));
    s.run(3);
    EXPECT_EQ(s.body().state, AgentState::kUnreachable) << "seed " << seed;
    EXPECT_FALSE(Rect::around(at, 2).contains(s.body().position)) << "seed " << seed;
    for (uint64_t ray = 0; ray < 50; ++ray) {
      const Vec2 way = direction_at(ray == 0 ? 0.125 : 0.25 * noise(seed, ray, 2));
      ASSERT_FALSE(
          s.world().level().clear_sight({at + Vec2{2, 2} - way}, {at + Vec2{2, 2} + way * 3}, {}));
    }
  }
}

TEST(Sight, NothingPassesThroughTheJoinOfTwoBoxes) {
  std::string boxes;
  for (int i = 0; i < 100; ++i) boxes += box_at({i + 0.5, -0.5}, {1, 1});
  const Scenario s(boxes);
  for (double x = 1; x < 100; ++x)
    EXPECT_FALSE(s.world().level().clear_sight({{x, 3}}, {{x, -3}}, {})) << x;
}

TEST(Sight, IsTheSameBothWaysOnRealMaps) {
  std::vector<std::string> maps{HORDEWIRE_ROOT "/scenes/depot.map"};
  for (const std::string name : kMovingAiMaps)
    maps.push_back(public_data("movingai/" + name + ".map"));
  std::erase(maps, "");
  for (const std::string& map : maps) {
    const Scenario s(fmt::format("level.file = '{}'", map));
    const Level& level = s.world().level();
    size_t clear = 0;
    for (uint64_t pair = 0; pair < 10'000; ++pair) {
      const Vec2 size = level.ground().size();
      Vec2 a{noise(7, pair, 0) * size.x, noise(7, pair, 1) * size.y};
      Vec2 b = a + direction_at(noise(7, pair, 2)) * (20 * noise(7, pair, 3) * noise(7, pair, 4));
      // Half are between tile centres, whose lines graze corners exactly.
      for (Vec2* end : {&a, &b}) {
        if (pair % 2 == 0) *end = {std::floor(end->x) + 0.5, std::floor(end->y) + 0.5};
      }
      ASSERT_EQ(level.clear_sight({a}, {b}, {}), level.clear_sight({b}, {a}, {}))
          << map << ", pair " << pair;
      clear += level.clear_sight({a}, {b}, {}) ? 1 : 0;
    }
    EXPECT_GT(clear, 1000) << map;
    EXPECT_LT(clear, 9000) << map;
  }
}

TEST(RouteLength, IsNoLongerThanThePublishedOptimum) {
  for (const std::string map : kMovingAiMaps) {
    const Walks walks = walk_published_pairs(map, 10);
    if (walks.count == 0) GTEST_SKIP() << "the Moving AI maps are not here";
    EXPECT_EQ(walks.arrived, walks.count) << map;
    EXPECT_LE(walks.mean_ratio, 1) << map;
    EXPECT_LE(walks.worst_ratio, 1.06) << map;
  }
}

TEST(MovingLevel, ATargetsAnchorIsThatOfAFreshSurveyHoweverItAndTheWallsMove) {
  Scenario s(target_at({}) + box_at({6, 0}, {3, 3}) + agent_at({-30, 0}));
  Vec2 at;
  size_t displaced = 0;
  for (uint64_t tick = 0; tick < 600; ++tick) {
    at = Rect::around({}, 9).clamp(at + direction_at(noise(1, tick, 0)) * (3 * noise(1, tick, 1)));
    s.call("set_target", fmt::format(R"({{"id": "p", "position": [{}, {}]}})", at.x, at.y));
    if (tick % 7 == 0) {
      const Vec2 centre = at + direction_at(noise(1, tick, 2)) * (9 * noise(1, tick, 3));
      s.call("set_obstacle",
             fmt::format(R"({{"id": "rock", "circle": {{"center": [{}, {}], "radius": 4}}}})",
                         centre.x, centre.y));
    }
    s.run_ticks(1);
    Targets fresh = s.world().targets();
    fresh.survey(s.world().level());
    ASSERT_EQ(Vec2(s.world().targets()[1].anchor), Vec2(fresh[1].anchor)) << "tick " << tick;
    displaced += Vec2(fresh[1].anchor) != fresh[1].position ? 1 : 0;
  }
  EXPECT_GT(displaced, 50);
}

}  // namespace
}  // namespace hordewire
