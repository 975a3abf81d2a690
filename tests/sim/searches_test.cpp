#include <fmt/ranges.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/support/scenario.h"
#include "tests/support/workloads.h"

namespace hordewire {
namespace {

using testing::ElementsAre;

std::vector<uint32_t> ids_in(const auto& records) {
  std::vector<uint32_t> ids;
  for (const auto& record : records) ids.push_back(record.id());
  return ids;
}

/// As a room does.
void run_and_remember(Scenario& s, uint64_t ticks) {
  while (ticks-- > 0) {
    s.run_ticks(1);
    if (s.world().tick() % 2 == 0) s.simulation().remember();
  }
}

TEST(Raycast, HitsComeNearestFirstAndEndAtWhatBlocksSight) {
  Scenario s(profile("body.radius = 1", "ogre") + box_at({7, 0}, {1, 4}, "blocks_sight = false") +
             box_at({20.5, 0}, {1, 4}, "id = 'gate'\nblocks_movement = false") +
             agent_at({10, 0}, "profile = 'ogre'\nuser_data = 9") + agent_at({5, 0}) +
             agent_at({15, 0.6}) + agent_at({25, 0}) + agent_at({-2, 0}));
  const auto shoot = [&](std::string_view more) {
    return s.call("raycast", fmt::format(R"({{"origin": [0, 0], "direction": [3, 0]{}}})", more))
        .raycast();
  };
  const v1::RaycastResult all = shoot("");
  ASSERT_THAT(ids_in(all.hits()), ElementsAre(2, 1));
  EXPECT_NEAR(all.hits(0).distance(), 4.6, 1e-6);
  EXPECT_EQ(std::tuple(all.hits(1).point().x(), all.hits(1).user_data(), all.hits(1).alive_now()),
            std::tuple(9, 9, true));
  EXPECT_EQ(std::tuple(all.wall().id(), all.wall().distance()), std::tuple("gate", 20));
  EXPECT_THAT(ids_in(shoot(R"(, "radius": 0.25)").hits()), ElementsAre(2, 1, 3));
  EXPECT_THAT(ids_in(shoot(R"(, "max_hits": 1, "filter": {"profiles": ["ogre"]})").hits()),
              ElementsAre(1));
  EXPECT_THAT(ids_in(shoot(R"(, "filter": {"ids": []})").hits()), ElementsAre());
  EXPECT_THAT(ids_in(shoot(R"(, "filter": {})").hits()), ElementsAre());
  EXPECT_THAT(ids_in(shoot(R"(, "max_distance": 8.9)").hits()), ElementsAre(2));
  EXPECT_FALSE(shoot(R"(, "max_distance": 19.9)").has_wall());
  EXPECT_EQ(s.attempt("raycast", R"({"origin": [0, 0], "direction": [0, 0]})").error().field(),
            "commands[0].raycast.direction");
}

TEST(Raycast, NothingSlipsThroughAJoinOrOutOfAWall) {
  Scenario s(box_at({1, 1}, {2, 2}) + box_at({3, -1}, {2, 2}) + box_at({10, 1}, {2, 2}) +
             box_at({10, -1}, {2, 2}) + agent_at({4, 2}) + agent_at({15, 0}));
  for (const char* ray :
       {R"({"origin": [0, -2], "direction": [1, 1]})", R"({"origin": [6, 0], "direction": [1, 0]})",
        R"({"origin": [10.5, 0.2], "direction": [1, 0]})"}) {
    const v1::RaycastResult result = s.call("raycast", ray).raycast();
    EXPECT_TRUE(result.has_wall() && result.hits().empty()) << ray;
  }
}

TEST(Overlap, TestsBodiesAgainstEachShapeAndCanAskForSight) {
  Scenario s(wall_from({-2, -9}, {-2, 9}) + agent_at({5.3, 0}) + agent_at({3, 3.5}) +
             agent_at({0, 4}) + agent_at({-4, 0}) + agent_at({-0.3, 0}));
  const auto find = [&](std::string_view area, std::string_view more = "") {
    return ids_in(
        s.call("overlap", fmt::format(R"({{"area": {{{}}}{}}})", area, more)).overlap().agents());
  };
  EXPECT_THAT(find(R"("circle": {"radius": 5})"), ElementsAre(1, 2, 3, 4, 5));
  EXPECT_THAT(
      find(R"("circle": {"radius": 5})", R"(, "visible_from": [0, 0], "after_id": 1, "limit": 3)"),
      ElementsAre(2, 3, 5));
  EXPECT_THAT(find(R"("ring": {"inner_radius": 4.5, "outer_radius": 5})"), ElementsAre(1, 2));
  EXPECT_THAT(find(R"("box": {"size": [1, 8], "angle_deg": 90})"), ElementsAre(4, 5));
  EXPECT_THAT(find(R"("cone": {"direction": [2, 0], "width_deg": 90, "radius": 5})"),
              ElementsAre(1, 2, 5));
  EXPECT_THAT(find(R"("cone": {"direction": [2, 0], "width_deg": 270, "radius": 5})"),
              ElementsAre(1, 2, 3, 5));
  const char* cone =
      R"({"cone": {"origin": [50, 0], "direction": [0, 1], "width_deg": 60, "radius": 20}})";
  s.call("spawn", fmt::format(R"({{"count": 99, "area": {}}})", cone));
  EXPECT_EQ(s.call("despawn", fmt::format(R"({{"agents": {{"area": {}}}}})", cone))
                .despawn()
                .removed_size(),
            99);
}

TEST(Searches, AgreeWithTestingEveryAgentNowAndBetweenAnyTwoSnapshots) {
  Scenario s("stream_error = 0\n" + siege_with_bosses(1500) +
             "[[spawns]]\ncount = 40\narea.box = {center = [900, 0], size = [1, 300]}");
  std::map<uint64_t, Bodies> past;
  s.simulation().remember();
  for (uint64_t tick = 0; tick <= 60; ++tick, run_and_remember(s, 1)) {
    if (tick == 45)
      s.call("impulse", R"({"agents": {"all": true}, "origin": [9, 0], "strength": 60})");
    past[tick] = s.bodies();
  }
  std::string hash = s.hash();
  for (uint64_t i = 0; i < 400; ++i) {
    if (i == 200) {  // From here on the crowd is out of order.
      EXPECT_EQ(s.hash(), hash);
      s.call("spawn", R"({"count": 300, "area": {"circle": {"radius": 40}}})");
      hash = s.hash();
    }
    const double at = i % 3 == 0   ? 61
                      : i % 3 == 1 ? 32 + 2 * static_cast<double>(i % 14)
                                   : 32 + 27.9 * noise(1, i, 0);
    Bodies bodies = at == 61 ? s.bodies() : past[2 * static_cast<uint64_t>(at / 2)];
    for (size_t n = 0; at < 61 && n < bodies.size(); ++n) {
      const Vec2 next = past[2 * static_cast<uint64_t>(at / 2) + 2][n].position;
      bodies[n].position =
          bodies[n].position + (next - bodies[n].position) * (at / 2 - std::floor(at / 2));
    }
    const Vec2 origin = direction_at(noise(1, i, 1)) * (40 * noise(1, i, 2));
    const Vec2 along =
        i % 10 < 2 ? Vec2{1.0 * (i % 10), 1.0 - (i % 10)} : direction_at(noise(1, i, 3));
    const std::string place = fmt::format("[{}, {}]", origin.x, origin.y);
    const auto in_order = [&](auto rank, double most) {
      std::vector<std::pair<double, uint32_t>> ranked;
      for (const Body& body : bodies) ranked.emplace_back(rank(body), body.id);
      std::ranges::sort(ranked);
      std::vector<uint32_t> ids;
      for (size_t n = 0; n < ranked.size() && ranked[n].first <= most; ++n)
        ids.push_back(ranked[n].second);
      return ids;
    };
    const v1::RaycastResult ray =
        s.call("raycast", fmt::format(R"({{"origin": {}, "direction": [{}, {}], "at_tick": {}}})",
                                      place, along.x, along.y, at))
            .raycast();
    ASSERT_EQ(ray.at_tick(), at);
    ASSERT_EQ(
        ids_in(ray.hits()),
        in_order([&](const Body& b) { return disc_entry(b.position - origin, along, b.radius); },
                 1e9))
        << i;
    ASSERT_EQ(
        ids_in(
            s.call("overlap",
                   fmt::format(
                       R"({{"area": {{"circle": {{"center": {}, "radius": 6}}}}, "at_tick": {}}})",
                       place, at))
                .overlap()
                .agents()),
        in_order([&](const Body& b) { return length(b.position - origin) <= 6 + b.radius ? 0 : 1; },
                 0))
        << i;
    std::vector<uint32_t> nearest =
        in_order([&](const Body& b) { return length(b.position - origin); }, 1e9);
    nearest.resize(i % 50 == 0 ? nearest.size() : 7);
    ASSERT_EQ(
        ids_in(s.call("nearest", fmt::format(R"({{"position": {}, "count": {}, "at_tick": {}}})",
                                             place, nearest.size(), at))
                   .nearest()
                   .agents()),
        nearest)
        << i;
  }
  EXPECT_EQ(s.hash(), hash);
}

TEST(Searches, ThePastReachesBackASecondKnowsWhoHasDiedAndDoesNotGlideATeleport) {
  Scenario s(target_at({900, 0}) + agent_at({}) + agent_at({0, 9}));
  run_and_remember(s, 100);
  const Vec2 first = s.body(1).position;
  const Vec2 second = s.body(2).position;
  s.call("update_agents", R"({"agents": {"ids": [2]}, "position": [0, 99]})");
  run_and_remember(s, 4);
  s.call("despawn", R"({"agents": {"ids": [1]}})");
  const auto shoot = [&](Vec2 at, double tick) {
    return s
        .call(
            "raycast",
            fmt::format(
                R"({{"origin": [{}, {}], "direction": [0, 1], "max_distance": 3, "at_tick": {}}})",
                at.x, at.y - 2, tick))
        .raycast();
  };
  EXPECT_FALSE(shoot(first, 100).hits(0).alive_now());
  EXPECT_TRUE(shoot(second, 101).hits(0).alive_now());
  EXPECT_EQ(shoot(first, 74).at_tick(), 74);
  EXPECT_EQ(shoot(first, 73).at_tick(), 74);
  EXPECT_EQ(shoot(first, 500).at_tick(), 104);
  EXPECT_NEAR(s.call("nearest", R"({"position": [0, 0], "at_tick": 90})")
                  .nearest()
                  .agents(0)
                  .velocity()
                  .x(),
              4, 0.5);
  s.call("batch",
         R"({"commands": [{"remove_target": {"id": "p"}}, {"set_target": {"id": "later"}}]})");
  EXPECT_EQ(
      s.call("nearest", R"({"position": [0, 0], "at_tick": 90})").nearest().agents(0).target(), "");
}

TEST(Searches, ARequestMayDoOnlySoMuchWork) {
  Scenario s(horde_in(100'000, {}, 300));
  const auto batch = [&](const char* command, int count) {
    const std::vector<std::string> commands(count, command);
    return s.attempt("batch", fmt::format(R"({{"commands": [{}]}})", fmt::join(commands, ",")))
        .error()
        .message();
  };
  const char* ray = R"({"raycast": {"origin": [0, 0], "direction": [1, 0], "max_hits": 1}})";
  EXPECT_EQ(batch(ray, 640), "");
  EXPECT_THAT(batch(ray, 641), testing::HasSubstr("64000000"));
  const char* blast = R"({"overlap": {"area": {"circle": {"radius": 3}}, "limit": 1000}})";
  EXPECT_EQ(batch(blast, 100), "");
  const char* everybody = R"({"nearest": {"position": [0, 0], "count": 100000}})";
  EXPECT_EQ(batch(everybody, 10), "");
  EXPECT_THAT(batch(everybody, 11), testing::HasSubstr("1000000"));
}

TEST(Searches, FindAnAgentThatIsStillSlowingDown) {
  Scenario s(target_at({3000, 0}) + horde_in(1, {}, 0) +
             profile("movement = {max_speed = 40, acceleration = 40}"));
  s.run_ticks(60);
  s.call("set_profile", R"({"name": "default", "profile": {"movement": {"max_speed": 1}}})");
  for (int tick = 0; tick < 14; ++tick) {
    s.run_ticks(1);
    const Vec2 at = s.body(1).position;
    const std::string area = fmt::format(
        R"({{"area": {{"circle": {{"center": [{}, {}], "radius": 0.1}}}}}})", at.x, at.y);
    EXPECT_EQ(s.call("overlap", area).overlap().agents_size(), 1) << tick;
  }
}

}  // namespace
}  // namespace hordewire
